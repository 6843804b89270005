// What the user has set up in codex.
import { once } from 'node:events';
import { connect } from 'node:net';
import * as t from 'io-ts';
import { bareHost } from '../../../domain/known/origins.js';
import type { DiscoveredModel, HarnessFinding, Result } from '../../../ports/index.js';
import { inspect } from '../inspection.js';
import { AppServer, appServerIn, Text, type UserConfig } from './app-server.js';
import { UNCONFINED } from './thread-settings.js';

const CONNECT_MS = 3000;
const OPENAI = 'openai';

const AuthStatus = t.partial({ authMethod: Text, requiresOpenaiAuth: t.union([t.boolean, t.null]) });
const ModelPage = t.type({ data: t.array(t.type({ model: t.string })), nextCursor: Text });

const askCodex = <A>(ask: (server: AppServer, config: UserConfig) => Promise<A>): Promise<Result<A>> =>
  inspect(
    (folder) => appServerIn(folder, process.env, UNCONFINED),
    async (program) => {
      const server = new AppServer(program);
      return ask(server, await server.open());
    },
  );

/** `account/read` would need the network. For a provider of the user's own, codex names no login. */
const authStatus = (server: AppServer): Promise<t.TypeOf<typeof AuthStatus>> =>
  server.request('getAuthStatus', {}, AuthStatus);

async function loginFinding(server: AppServer, config: UserConfig): Promise<HarnessFinding> {
  const name = 'login';
  const { authMethod, requiresOpenaiAuth } = await authStatus(server);
  if (authMethod) return { name, status: 'ok', detail: 'logged in' };
  if (requiresOpenaiAuth) return { name, status: 'fail', detail: 'codex is not logged in', fix: 'codex login' };
  const provider = config.model_provider ?? OPENAI;
  const variable = config.model_providers?.[provider]?.env_key;
  // Only a note, because codex also reads a `.env` of its own.
  return variable && !process.env[variable]
    ? { name, status: 'note', detail: `${provider} takes its key from ${variable}, which is not set here` }
    : { name, status: 'ok', detail: `${provider} needs no OpenAI login` };
}

const IS_SUBSCRIPTION = new Map([
  ['chatgpt', true],
  ['apikey', false],
]);

export async function isOnChatGpt(): Promise<boolean | undefined> {
  const status = await askCodex(authStatus);
  return status._tag === 'Left' ? undefined : IS_SUBSCRIPTION.get(status.right.authMethod ?? '');
}

async function isListening(url: URL): Promise<boolean> {
  const address = { host: bareHost(url), port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
  const socket = connect({ ...address, signal: AbortSignal.timeout(CONNECT_MS) });
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

async function proxyFinding(address: string): Promise<HarnessFinding> {
  const name = 'proxy';
  const fix = "Start the proxy, or correct openai_base_url in codex's config.toml.";
  if (!URL.canParse(address)) return { name, status: 'fail', detail: 'openai_base_url is not a URL', fix };
  const url = new URL(address);
  return (await isListening(url))
    ? { name, status: 'ok', detail: `${url.host} is listening` }
    : { name, status: 'fail', detail: `nothing is listening at ${url.host}, codex's openai_base_url`, fix };
}

export const checkSetup = (): Promise<Result<HarnessFinding[]>> =>
  askCodex(async (server, config) => {
    const proxy = (config.model_provider ?? OPENAI) === OPENAI && config.openai_base_url;
    return [await loginFinding(server, config), ...(proxy ? [await proxyFinding(proxy)] : [])];
  });

async function catalogue(server: AppServer, cursor?: string): Promise<string[]> {
  const { data, nextCursor } = await server.request('model/list', { cursor }, ModelPage);
  return [...data.map(({ model }) => model), ...(nextCursor ? await catalogue(server, nextCursor) : [])];
}

export const discoverModels = (): Promise<Result<DiscoveredModel[]>> =>
  askCodex(async (server, config) => {
    if ((await loginFinding(server, config)).status === 'fail') return [];
    const provider = config.model_provider ?? OPENAI;
    // codex lists OpenAI's models whatever its provider is.
    const listed = provider === OPENAI ? await catalogue(server) : [];
    return [...new Set([...(config.model ? [config.model] : []), ...listed])].map((id) => ({ id, provider }));
  });
