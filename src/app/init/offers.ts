// The models that a gateway has to offer, and how one is written into the config.
import { contextWindow as windowField, LOWEST_RATE, SMALLEST_WINDOW } from '../../domain/config/values.js';
import { localServerNamed } from '../../domain/known/local-servers.js';
import { modelEndpoint } from '../../domain/known/model-endpoint.js';
import { factsForChoosing, factsOf, modelIn, providerAt } from '../../domain/known/model-facts.js';
import { isLoopback } from '../../domain/known/origins.js';
import { planAt } from '../../domain/known/plans.js';
import { dialectAt } from '../../domain/known/providers.js';
import type {
  ConfigEdit,
  GatewayConfig,
  ListedModel,
  ModelCatalog,
  ModelFacts,
  NativeRoute,
  Rates,
} from '../../ports/index.js';

export interface Offer extends ListedModel {
  readonly gateway: string;
  readonly api?: NativeRoute['api'];
  readonly facts?: ModelFacts;
  /** The catalog knows its provider, and neither that nor the list says that this model calls tools. */
  readonly isUnproven: boolean;
  /** The catalog does not know the price, so only the config can hold it. */
  readonly isPriceOwn: boolean;
  /** It is served only in Anthropic's protocol, and not at this gateway's origin. */
  readonly needsMessagesGateway: boolean;
}

function apiOf(gateway: GatewayConfig, facts: ModelFacts | undefined): Offer['api'] {
  const own = dialectAt(gateway);
  if (gateway.auth !== 'api-key' || own === 'anthropic') return undefined;
  if (facts?.dialect === 'responses') return 'responses';
  return facts?.dialect === 'gemini' && own !== 'gemini' ? 'google' : undefined;
}

/** The config takes a tiny window for a slip, and no conversation fits one anyway. */
export const writableWindow = (window: number): number => (windowField.is(window) ? window : SMALLEST_WINDOW);

function windowOf(gateway: GatewayConfig, listed: ListedModel, catalog: ModelCatalog | undefined): number | undefined {
  // A hosted model has much the same window everywhere. A local one has what its server was started with.
  if (localServerNamed(gateway.provider)) return listed.contextWindow;
  const windows = [listed.contextWindow, factsOf(catalog, gateway, listed.id)?.contextWindow].filter(
    (window) => window !== undefined,
  );
  if (windows.length > 0) return Math.min(...windows);
  return isLoopback(new URL(gateway.baseUrl))
    ? undefined
    : modelIn(catalog?.providers.get('openrouter'), listed.id)?.contextWindow;
}

/** Joins what the gateway says of a model to what the catalog does. */
export function offerOf(gateway: GatewayConfig, listed: ListedModel, catalog: ModelCatalog | undefined): Offer {
  const facts = factsForChoosing(catalog, gateway, listed.id);
  const aliased = listed.aliasOf === undefined ? undefined : factsOf(catalog, gateway, listed.aliasOf);
  const window = windowOf(gateway, listed, catalog);
  const callsTools = listed.callsTools ?? (facts?.writesOnlyText === false ? false : facts?.callsTools);
  return {
    gateway: gateway.name,
    id: listed.id,
    contextWindow: window && writableWindow(window),
    price: facts?.price ?? listed.price ?? aliased?.price,
    isPriceOwn: !facts?.price && !gateway.price,
    callsTools,
    facts,
    aliasOf: listed.aliasOf,
    isDeprecated: listed.isDeprecated ?? facts?.status === 'deprecated',
    isUnproven: callsTools === undefined && !facts && providerAt(catalog, gateway.baseUrl) !== undefined,
    api: apiOf(gateway, facts),
    needsMessagesGateway:
      facts?.dialect === 'anthropic' &&
      modelEndpoint({ ...gateway, dialect: dialectAt(gateway) }, facts).dialect !== 'anthropic',
  };
}

/** From the gateway's own list where it gave one, else from the catalog. */
export function offersAt(
  gateway: GatewayConfig,
  listed: readonly ListedModel[] | undefined,
  catalog: ModelCatalog | undefined,
): Offer[] {
  const models = listed ?? [...(providerAt(catalog, gateway.baseUrl)?.models.keys() ?? [])].map((id) => ({ id }));
  return models.map((model) => offerOf(gateway, model, catalog));
}

/** For lists that give only ids. */
const NOT_FOR_CHAT =
  /embed|rerank|whisper|moderation|dall-e|transcribe|realtime|davinci|babbage|turbo-instruct|prompt-guard|deep-research|computer-use|nano-banana|\b(tts|asr|ocr|speech|image|imagen|audio|video|sora|veo|lyria|search-(preview|api))\b/i;

/** An agent is a conversation with tool calls. */
export const canBeAgent = ({ id, callsTools, needsMessagesGateway }: Offer): boolean =>
  !needsMessagesGateway && (callsTools ?? !NOT_FOR_CHAT.test(id));

/** The models.dev provider whose rates a gateway should have. For a plan that is its pay-as-you-go sibling. */
export function pricingProviderFor({ baseUrl }: GatewayConfig, catalog: ModelCatalog | undefined): string | undefined {
  const plan = planAt(baseUrl);
  return plan ? plan.listProvider : providerAt(catalog, baseUrl)?.id;
}

type Fields = Readonly<Record<string, ConfigEdit['value']>>;

/** Sets each of `fields` that has a value, in the table at `path`. */
export const fieldEdits = (path: readonly string[], fields: Fields): ConfigEdit[] =>
  Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [{ path: [...path, name], value }]));

const writable = (rate: number | undefined): number | undefined => rate && Math.max(rate, LOWEST_RATE);

export const priceEdits = (key: string, { input, cachedInput, cacheWrite, output }: Rates = {}): ConfigEdit[] =>
  fieldEdits(['models', key, 'price'], {
    input: writable(input),
    cached_input: writable(cachedInput),
    cache_write: writable(cacheWrite),
    output: writable(output),
  });

export const modelEdits = (
  key: string,
  { gateway, id, api, contextWindow, price, isPriceOwn }: Offer,
): ConfigEdit[] => [
  ...fieldEdits(['models', key], { gateway, id, api, context_window: contextWindow }),
  ...(isPriceOwn ? priceEdits(key, price) : []),
];

const LONGEST_KEY = 64;
/** The router passes `claude-*` on to Anthropic, and `sonata-*` names a tier. */
const RESERVED = /^(claude|sonata)-/;

const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, '-')
    .replace(/^[^a-z0-9]+/, '')
    .slice(0, LONGEST_KEY)
    .replace(/[^a-z0-9]+$/, '');

/** A config key for a gateway's model that is not yet `taken`, and needs no quoting in a shell. */
export function modelKeyFor(gateway: string, id: string, taken: ReadonlySet<string>): string {
  const name = slug(id.slice(id.lastIndexOf('/') + 1)) || 'model';
  const isFree = (key: string): boolean => !taken.has(key) && !RESERVED.test(key);
  const plain = [name, slug(`${gateway}-${name}`), name.replace(RESERVED, '')].find(isFree);
  if (plain) return plain;
  const stem = RESERVED.test(`${name}-`) ? `model-${name}` : name;
  let key = stem;
  for (let number = 2; !isFree(key); number++) key = `${stem}-${number}`;
  return key;
}
