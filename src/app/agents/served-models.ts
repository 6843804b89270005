import type { Config, GatewayConfig, ModelConfig, NativeRoute } from '../../ports/index.js';

export interface ServedModel extends ModelConfig {
  readonly native: NativeRoute;
  readonly gateway: GatewayConfig;
}

/** The models that have a native route, each with its gateway. */
export const servedModels = ({ models, gateways }: Config): ServedModel[] =>
  [...models.values()].flatMap(({ native, ...model }) => {
    const gateway = native && gateways.get(native.gateway);
    return gateway ? [{ ...model, native, gateway }] : [];
  });

export const gatewaysInUse = (config: Config): GatewayConfig[] => [
  ...new Set(servedModels(config).map(({ gateway }) => gateway)),
];

export const tableOf = ({ name }: GatewayConfig): string[] => ['native', 'gateways', name];
