import type { GatewayAuth, GatewayConfig } from '../../ports/index.js';
import { SUBSCRIPTION_BY_AUTH } from '../known/subscriptions.js';
import { resolveBody, resolveQuery } from './body.js';
import { usable } from './containers.js';
import type { WrittenConfig, WrittenGateway } from './grammar.js';
import { isFraming, resolveHeaders } from './headers.js';
import { resolvePrice } from './price.js';
import { quote, type KeyPath } from './problem.js';
import type { Declared, Reading } from './reading.js';
import { splitQuery } from './values.js';

export const GATEWAYS: KeyPath = ['native', 'gateways'];

export const declaredGateways = ({ native }: WrittenConfig): Declared<WrittenGateway> => native && native.gateways;

type Refuse = (key: keyof WrittenGateway, message: string) => void;

function checkApiKeyGateway({ base_url, credential_source, billing, included_usd }: WrittenGateway, refuse: Refuse) {
  if (base_url === undefined) refuse('base_url', 'is missing. Add a line such as base_url = "https://host/v1".');
  if (credential_source === 'codex')
    refuse('credential_source', 'codex holds a ChatGPT login, not an API key. Set auth = "codex-oauth", or remove it.');
  if (billing === 'metered' && included_usd != null)
    refuse('included_usd', 'is the allowance of a plan, but billing is "metered". Remove one of the two.');
}

function checkKeyCommand({ api_key_command, api_key_env, credential_source }: WrittenGateway, refuse: Refuse) {
  if (!api_key_command) return;
  if (api_key_command[0]?.trim() === '') refuse('api_key_command', 'begins with an empty word. Name the program.');
  if (api_key_env || credential_source === 'opencode')
    refuse(
      'api_key_command',
      `and ${api_key_env ? 'api_key_env' : 'credential_source'} both say where the key is. Remove one of the two.`,
    );
}

function checkLoginGateway(auth: Exclude<GatewayAuth, 'api-key'>, written: WrittenGateway, refuse: Refuse) {
  const forbid = (key: keyof WrittenGateway, reason: string): void => {
    if (written[key] != null) refuse(key, `cannot be set with auth = "${auth}", ${reason}. Remove this line.`);
  };
  const url = SUBSCRIPTION_BY_AUTH[auth].baseUrl;
  const spellings = auth === 'session' ? [new URL(url).origin, url] : [url];
  if (written.base_url != null && !spellings.includes(written.base_url))
    refuse('base_url', `a "${auth}" login reaches only ${url}. Remove this line, or use auth = "api-key".`);
  for (const key of ['provider', 'wire_format'] as const)
    if (auth !== 'session' || written[key] !== 'anthropic') forbid(key, 'which fixes the dialect');
  forbid('billing', 'which is always a subscription');
  for (const key of ['api_key_env', 'api_key_command'] as const) forbid(key, 'which uses no API key');
  if (auth === 'session') forbid('credential_source', "which uses Claude Code's own login");
  if (auth === 'copilot-oauth' && written.credential_source === 'codex')
    refuse('credential_source', 'codex holds no Copilot login. Use "sonata" or "opencode".');
}

export function resolveGateway(name: string, all: WrittenGateway, reading: Reading): GatewayConfig | undefined {
  const { scope, report } = reading;
  const path = [...GATEWAYS, name];
  // A stranger's config could otherwise send any of the user's variables to a host as a key, or run a program.
  const written = scope === 'machine' ? all : { ...all, api_key_env: undefined, api_key_command: undefined };
  const price = resolvePrice(written.price, path, report);
  const body = resolveBody(written.body, path, reading);
  if (scope === 'machine')
    for (const header of Object.keys(written.headers ?? {}).filter(isFraming))
      report([...path, 'headers', header], 'is a header that sonata sets itself. Remove it.');
  const { auth = 'api-key' } = written;
  if (auth === null) return undefined;

  const refuse: Refuse = (key, message) => report([...path, key], message);
  if (auth === 'api-key') checkApiKeyGateway(written, refuse);
  else checkLoginGateway(auth, written, refuse);
  if (auth === 'api-key') checkKeyCommand(written, refuse);

  const url = auth === 'api-key' ? written.base_url : SUBSCRIPTION_BY_AUTH[auth].baseUrl;
  if (url == null) return undefined;
  const { baseUrl, query } = splitQuery(url);
  return {
    name,
    baseUrl,
    query: resolveQuery(query, reading),
    headers: resolveHeaders(written.headers, scope),
    body,
    auth,
    provider: written.provider ?? written.wire_format ?? undefined,
    credentialSource: written.credential_source ?? undefined,
    apiKeyEnv: written.api_key_env ?? undefined,
    apiKeyCommand: written.api_key_command ? usable(written.api_key_command) : undefined,
    billing: written.billing ?? undefined,
    includedUsd: written.included_usd ?? undefined,
    price,
    pricingProviders: usable(written.pricing_provider),
  };
}

export function resolveGatewayList(
  key: 'avoid_gateways' | 'gateway_order',
  file: WrittenConfig,
  reading: Reading,
): string[] {
  const names = new Set<string>();
  file[key]?.forEach((name, index) => {
    if (name === null) return;
    if (!names.has(name)) reading.requireDeclared([key, index], name, declaredGateways(file), GATEWAYS);
    else if (key === 'gateway_order') reading.report([key, index], `${quote(name)} is listed twice. Remove one.`);
    names.add(name);
  });
  return [...names];
}
