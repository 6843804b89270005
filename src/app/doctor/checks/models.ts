// Where a config disagrees with what is known of its models and gateways.
import { didYouMean } from '../../../domain/config/suggest.js';
import { localServerNamed } from '../../../domain/known/local-servers.js';
import { factsOf } from '../../../domain/known/model-facts.js';
import { SHARED_ENDPOINTS } from '../../../domain/known/plans.js';
import { PROVIDERS } from '../../../domain/known/provider-rows.js';
import { dialectAt } from '../../../domain/known/providers.js';
import type { DialectName, GatewayConfig, LoadedConfig, ModelCatalog, ModelFacts } from '../../../ports/index.js';
import { gatewaysInUse, servedModels, tableOf, type ServedModel } from '../../agents/served-models.js';
import type { Check } from '../check.js';
import { failure, note, orFine, setLine, type Finding } from '../finding.js';

type Rule = (source: LoadedConfig, catalog: ModelCatalog | undefined) => Finding[];

const GO_URL = PROVIDERS['opencode-go'].baseUrl;
const OLD_GO_URL = new URL('/zen/go/v1', GO_URL).href;

/** The catalog has OpenCode Go under only one of its two URLs. */
export const factsAbout = ({ gateway, native }: ServedModel, catalog?: ModelCatalog): ModelFacts | undefined =>
  factsOf(catalog, gateway, native.id) ??
  (gateway.baseUrl === OLD_GO_URL ? factsOf(catalog, { ...gateway, baseUrl: GO_URL }, native.id) : undefined);

const APIS: Partial<Record<DialectName, { api: string; protocol: string }>> = {
  responses: { api: 'responses', protocol: 'the Responses API' },
  gemini: { api: 'google', protocol: "Google's protocol" },
};

const missingApis: Rule = ({ config, path }, catalog) =>
  servedModels(config).flatMap((model) => {
    const { key, native, gateway } = model;
    const dialect = factsAbout(model, catalog)?.dialect;
    const needed = dialect && APIS[dialect];
    const own = dialectAt(gateway);
    const takesApi = gateway.auth === 'api-key' && own !== 'anthropic';
    if (!needed || !takesApi || (native.api ? native.api === needed.api : own === dialect)) return [];
    const detail = `${gateway.name} serves ${key} only over ${needed.protocol}, by models.dev`;
    return failure('api', detail, setLine(path, ['models', key], `api = "${needed.api}"`));
  });

const oldGoUrls: Rule = ({ config, path }, catalog) =>
  gatewaysInUse(config)
    .filter(({ baseUrl }) => baseUrl === OLD_GO_URL)
    .map((gateway) => {
      const stranded = servedModels(config)
        .filter((model) => model.gateway === gateway)
        .find((model) => model.native.api === 'google' || factsAbout(model, catalog)?.dialect === 'gemini');
      const detail = `${gateway.name} has OpenCode Go's older /zen/go/v1, which does not serve ${stranded?.key ?? 'Gemini models'}`;
      return (stranded ? failure : note)(
        'gateway URL',
        detail,
        setLine(path, tableOf(gateway), `base_url = "${GO_URL}"`),
      );
    });

/** Vendors write one window as 128,000 or as 131,072. */
const WINDOW_TOLERANCE = 0.05;

const wrongWindows: Rule = ({ config, path }, catalog) =>
  servedModels(config).flatMap((model) => {
    if (localServerNamed(model.gateway.provider)) return [];
    const [written, listed] = [model.native.contextWindow, factsAbout(model, catalog)?.contextWindow];
    if (listed === undefined || Math.abs(written - listed) <= listed * WINDOW_TOLERANCE) return [];
    const detail = `${model.key} has ${written} tokens here and ${listed} on models.dev`;
    const fix = setLine(path, ['models', model.key], `context_window = ${listed}`);
    return written > listed
      ? failure('context window', `${detail}, so long conversations overflow it`, fix)
      : note('context window', `${detail}, so its agents compact early`, fix);
  });

const deprecatedModels: Rule = ({ config, path }, catalog) =>
  servedModels(config)
    .filter((model) => factsAbout(model, catalog)?.status === 'deprecated')
    .map(({ key, native, gateway }) =>
      note(
        'deprecated model',
        `${gateway.name} has deprecated ${native.id}, by models.dev, so ${key} may stop answering`,
        `Add a current model with \`sonata init\`, and take ${key} out of ${path}.`,
      ),
    );

const unknownPricingProviders: Rule = ({ config, path }, catalog) =>
  [...config.gateways.values()].flatMap(({ name, pricingProviders }) =>
    pricingProviders.flatMap((provider) => {
      if (!catalog || catalog.providers.has(provider)) return [];
      const hint = didYouMean(provider, [...catalog.providers.keys()]);
      const fix = `Correct \`pricing_provider\` of gateway ${name} in ${path}.${hint || ' If the provider is new, run `sonata catalog update`.'}`;
      return failure('pricing provider', `${name} names "${provider}", which models.dev does not list`, fix);
    }),
  );

const mayBePlan = ({ baseUrl, billing, includedUsd }: GatewayConfig): boolean =>
  billing === undefined && includedUsd === undefined && SHARED_ENDPOINTS.includes(new URL(baseUrl).host);

const possiblePlans: Rule = ({ config, path }) =>
  gatewaysInUse(config)
    .filter(mayBePlan)
    .map((gateway) =>
      note(
        'billing',
        `${gateway.name} counts as metered, but its endpoint also serves a flat-rate plan. Are you on one?`,
        `${setLine(path, tableOf(gateway), 'billing = "subscription"')} If you pay by the token, set it to "metered".`,
      ),
    );

const modelFindings: Rule = (source, catalog) =>
  [missingApis, oldGoUrls, wrongWindows, deprecatedModels, unknownPricingProviders, possiblePlans].flatMap((rule) =>
    rule(source, catalog),
  );

export const checkModels: Check = async ({ catalog }, { source }) => {
  if (!source) return [];
  const cached = await catalog.models();
  const findings = modelFindings(source, cached);
  return cached ? orFine(findings, 'models', 'the config agrees with the catalog') : findings;
};
