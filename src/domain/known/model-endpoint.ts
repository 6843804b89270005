import type { DialectName, ModelFacts, NativeRoute, Target } from '../../ports/index.js';
import { originOf } from './origins.js';
import { KNOWN_PROVIDERS } from './providers.js';

type Endpoint = Pick<Target, 'baseUrl' | 'dialect'>;

/** The gateway's key goes with the call, so the catalog may change its path but not its origin. */
const isReachable = (url: string, { baseUrl }: Endpoint): boolean =>
  !url.includes('${') && `${url}/`.startsWith(`${originOf(baseUrl)}/`);

/** `api` cannot name Anthropic's protocol, so the catalog's word for it is followed unasked. */
function dialectOf(gateway: Endpoint, facts: ModelFacts | undefined, api: NativeRoute['api']): DialectName {
  if (api) return api === 'google' ? 'gemini' : 'responses';
  const isMessages = facts?.dialect === 'anthropic' && (!facts.baseUrl || isReachable(facts.baseUrl, gateway));
  return gateway.dialect === 'chat' && isMessages ? 'anthropic' : gateway.dialect;
}

/** Where and how an `api-key` gateway serves a model. Some give each protocol, or each model, a path of its own. */
export function modelEndpoint(gateway: Endpoint, facts: ModelFacts | undefined, api?: NativeRoute['api']): Endpoint {
  const { baseUrl } = gateway;
  const dialect = dialectOf(gateway, facts, api);
  const listed = (facts?.dialect ?? 'chat') === dialect ? facts?.baseUrl : undefined;
  if (listed && isReachable(listed, gateway)) return { baseUrl: listed, dialect };
  const path = KNOWN_PROVIDERS.find((known) => known.baseUrl === baseUrl)?.callPaths?.[dialect];
  return { baseUrl: path ? originOf(baseUrl) + path : baseUrl, dialect };
}
