// Declares one of a project's models in the machine config too, for a use that a project has no say in.
import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import { distrust } from '../../domain/config/trust.js';
import type { ConfigEdit, GatewayConfig, Result, TrustGrants } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { servedModels, tableOf, type ServedModel } from '../agents/served-models.js';
import { fieldEdits, modelKeyFor, priceEdits } from './offers.js';
import { draftOf, editConfig, withNotes, type Plan, type Session } from './plan.js';

const isSameGateway = (a: GatewayConfig, b: GatewayConfig): boolean => a.baseUrl === b.baseUrl && a.auth === b.auth;

const gatewayEdits = (gateway: GatewayConfig): ConfigEdit[] =>
  fieldEdits(tableOf(gateway), {
    ...(gateway.auth === 'api-key' ? { base_url: gateway.baseUrl } : { auth: gateway.auth }),
    provider: gateway.provider,
    credential_source: gateway.credentialSource,
  });

const billingEdits = (gateway: GatewayConfig): ConfigEdit[] =>
  fieldEdits(tableOf(gateway), {
    billing: gateway.billing,
    included_usd: gateway.includedUsd,
    pricing_provider: gateway.pricingProviders.length > 0 ? gateway.pricingProviders : undefined,
  });

const routeEdits = (key: string, { native }: ServedModel): ConfigEdit[] =>
  fieldEdits(['models', key], {
    gateway: native.gateway,
    id: native.id,
    api: native.api,
    context_window: native.contextWindow,
    max_output_tokens: native.maxOutputTokens,
  });

/** The machine config is trusted whole, so nothing goes there that the project could not do by itself. */
function obstacle(plan: Plan, { key, native, gateway, price }: ServedModel, grants: TrustGrants): string | undefined {
  const { config: machine, path } = plan.drafts.machine;
  const twin = machine.gateways.get(gateway.name);
  const byHand = `Declare the model and its gateway in ${path} yourself, then name it here.`;
  if (twin && !isSameGateway(twin, gateway)) return `${path} has another gateway called ${gateway.name}. ${byHand}`;
  const extras = [native.body, (price ?? gateway.price)?.windows.length];
  if (!twin) extras.push(gateway.query?.length, gateway.headers, gateway.body);
  if (extras.some(Boolean))
    return `${key} has headers, a body, a query or hourly prices, which init does not copy. ${byHand}`;
  if (twin || plan.providers.some(({ name, isTyped }) => name === gateway.name && isTyped)) return undefined;
  // Once there, the gateway would get whatever key is stored under its name later.
  return distrust({ gateway, source: draftOf(plan), machine, grants, hasKey: true });
}

/** Gives the plan, and the key that the model has in the machine config. */
export async function withMachineModel(
  plan: Plan,
  session: Session,
  model: ServedModel,
): Promise<Result<{ plan: Plan; key: string }>> {
  const { machine } = plan.drafts;
  const { gateway, native } = model;
  const present = servedModels(machine.config).filter(
    (other) => other.native.id === native.id && isSameGateway(other.gateway, gateway),
  );
  const found = present.find(({ key }) => key === model.key) ?? present[0];
  if (found) return right({ plan, key: found.key });

  const grants = await session.credentials.trust();
  if (isLeft(grants)) return grants;
  const refusal = obstacle(plan, model, grants.right);
  if (refusal) return fail('conflict', refusal);

  const taken = new Set(machine.config.models.keys());
  const key = taken.has(model.key) ? modelKeyFor(gateway.name, native.id, taken) : model.key;
  const isNewGateway = !machine.config.gateways.has(gateway.name);
  const money = [...(isNewGateway ? billingEdits(gateway) : []), ...priceEdits(key, model.price ?? gateway.price)];
  const { path, before } = draftOf(plan);
  const isMoneyTrusted = before === undefined || grants.right.projects.includes(path);
  const edits = [...(isNewGateway ? gatewayEdits(gateway) : []), ...routeEdits(key, model)];
  const note = `The project's prices are not trusted for the machine's caps, so ${key} in ${machine.path} has none of them.`;
  const noted = isMoneyTrusted || money.length === 0 ? plan : withNotes(plan, note);
  const edited = editConfig(noted, session, [...edits, ...(isMoneyTrusted ? money : [])], machine);
  return map((next: Plan) => ({ plan: next, key }))(edited);
}
