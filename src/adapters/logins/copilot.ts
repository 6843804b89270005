import { flatMap, map, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { SUBSCRIPTION_BY_AUTH } from '../../domain/known/subscriptions.js';
import { RecentMap } from '../../domain/routing/recent-map.js';
import type { DeviceCode, LoginAccess, LoginPlace, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { readModels, type CopilotModel } from './copilot-models.js';
import {
  ask,
  cannotLogIn,
  dead,
  isPassing,
  postJson,
  singleFlight,
  unexpected,
  untilApproved,
  type LoginProvider,
  type Outcome,
  type Poll,
} from './provider.js';
import type { Tokens } from './stores.js';

type Ports = Needs<'clock' | 'http'>;
type Pass = Required<Pick<LoginAccess, 'token' | 'headers' | 'baseUrl'>>;

const client_id = 'Iv1.b507a08c87ecfe98';
/** Copilot refuses newer models to an old editor. */
const EDITOR_HEADERS = {
  'copilot-integration-id': 'vscode-chat',
  'editor-version': 'vscode/1.126.0',
  'editor-plugin-version': 'copilot-chat/0.54.0',
  'user-agent': 'GitHubCopilotChat/0.54.0',
};
/** Without a version, Copilot lists only its old models. GitHub's own API numbers its versions apart. */
const COPILOT_API = { 'x-github-api-version': '2026-08-01' };
const GITHUB_API = { 'x-github-api-version': '2025-04-01' };
const COPILOT_HOST = /^https:\/\/([\w-]+\.)+githubcopilot\.com$/;
const EARLY_MS = 60_000;
const LIST_KEPT_MS = 3_600_000;
const STALE_LIST_KEPT_MS = 60_000;
const ACCOUNTS = 20;

const Begun = t.intersection([
  t.type({ device_code: t.string, user_code: t.string, verification_uri: t.string }),
  t.partial({ interval: t.unknown }),
]);
const Polled = t.partial({ access_token: t.string, error: t.string });
const Exchanged = t.intersection([
  t.type({ token: t.string, expires_at: t.number }),
  t.partial({ endpoints: t.partial({ api: t.string }) }),
]);

async function logIn({ clock, http }: Ports, show: (code: DeviceCode) => void): Promise<Result<Tokens>> {
  const begun = await ask(http, postJson('https://github.com/login/device/code', { client_id, scope: 'read:user' }));
  if (begun._tag === 'Left' || !Begun.is(begun.right.data)) return cannotLogIn(begun);
  const { device_code, user_code, verification_uri, interval } = begun.right.data;
  show({ url: verification_uri, code: user_code });
  const grant = { client_id, device_code, grant_type: 'urn:ietf:params:oauth:grant-type:device_code' };
  return untilApproved(clock, interval, async (): Promise<Poll<Tokens>> => {
    const answer = await ask(http, postJson('https://github.com/login/oauth/access_token', grant));
    if (answer._tag === 'Left' || isPassing(answer)) return 'pending';
    const { access_token, error } = Polled.is(answer.right.data) ? answer.right.data : {};
    if (access_token) return right({ access: access_token, refresh: access_token });
    if (error === 'authorization_pending') return 'pending';
    if (error === 'slow_down') return 'slow-down';
    return error ? fail('unavailable', `GitHub ended the login: ${error}. Try again.`) : cannotLogIn(answer);
  });
}

/** opencode's kind of token goes to Copilot as it is. */
const directPass = ({ access, enterprise }: Tokens): Pass => ({
  token: access,
  headers: { ...COPILOT_API, 'openai-intent': 'conversation-edits' },
  baseUrl: enterprise
    ? `https://copilot-api.${enterprise.replace(/^https?:\/\/|\/+$/g, '')}`
    : SUBSCRIPTION_BY_AUTH['copilot-oauth'].baseUrl,
});

export class Copilot implements LoginProvider {
  /** Both by GitHub token. */
  readonly #passes = new RecentMap<string, { pass: Pass; until: number }>(ACCOUNTS);
  readonly #lists = new RecentMap<string, { models: CopilotModel[]; until: number }>(ACCOUNTS);
  readonly #exchangeOnce = singleFlight<Outcome<Pass>>();
  readonly #listOnce = singleFlight<Outcome<CopilotModel[]>>();

  constructor(private readonly ports: Ports) {}

  async access(place: LoginPlace, tokens: Tokens, modelId: string, refused?: string): Promise<Outcome<LoginAccess>> {
    const models = await this.#cachedList(place, tokens);
    if (models._tag === 'Left') return models;
    const serving = models.right.find(({ listed }) => listed.id === modelId)?.serving;
    return flatMap(await this.#pass(place, tokens, refused), (pass) => right({ ...pass, ...serving }));
  }

  async models(place: LoginPlace, tokens: Tokens): ReturnType<LoginProvider['models']> {
    const models = await this.#list(place, tokens);
    return map((all: CopilotModel[]) => all.flatMap((each) => (each.isOffered ? each.listed : [])))(models);
  }

  logIn(show: (code: DeviceCode) => void): Promise<Result<Tokens>> {
    return logIn(this.ports, show);
  }

  async #pass(place: LoginPlace, tokens: Tokens, refused?: string): Promise<Outcome<Pass>> {
    if (!tokens.access.startsWith('ghu_') || tokens.enterprise) return right(directPass(tokens));
    const kept = this.#passes.get(tokens.access);
    if (kept && kept.until > this.ports.clock.now() && kept.pass.token !== refused) return right(kept.pass);
    return this.#exchangeOnce(tokens.access, () => this.#exchange(place, tokens));
  }

  async #exchange(place: LoginPlace, { access }: Tokens): Promise<Outcome<Pass>> {
    const url = 'https://api.github.com/copilot_internal/v2/token';
    const headers = { ...EDITOR_HEADERS, ...GITHUB_API, authorization: `token ${access}` };
    const answer = await ask(this.ports.http, { method: 'GET', url, headers });
    if (answer._tag === 'Left') return answer;
    const { status, data = '' } = answer.right;
    if (status === 401) return dead(place, 'has ended');
    // GitHub's rate limit is a 403 too.
    if ([403, 404].includes(status) && !/rate limit/i.test(JSON.stringify(data)))
      return dead(place, 'is of an account with no Copilot plan');
    if (!Exchanged.is(data)) return unexpected('renewing the Copilot token', answer.right);
    const api = data.endpoints?.api ?? '';
    const baseUrl = COPILOT_HOST.test(api) ? api : SUBSCRIPTION_BY_AUTH['copilot-oauth'].baseUrl;
    const pass = { token: data.token, headers: { ...EDITOR_HEADERS, ...COPILOT_API }, baseUrl };
    this.#passes.set(access, { pass, until: data.expires_at * 1000 - EARLY_MS });
    return right(pass);
  }

  /** An old list serves while a new one cannot be had. */
  async #cachedList(place: LoginPlace, tokens: Tokens): Promise<Outcome<CopilotModel[]>> {
    const { clock } = this.ports;
    const kept = this.#lists.get(tokens.access);
    if (kept && kept.until > clock.now()) return right(kept.models);
    const fetched = await this.#listOnce(tokens.access, () => this.#list(place, tokens));
    const [models, keptMs] =
      fetched._tag === 'Right' ? [fetched.right, LIST_KEPT_MS] : [kept?.models, STALE_LIST_KEPT_MS];
    if (!models) return fetched;
    this.#lists.set(tokens.access, { models, until: clock.now() + keptMs });
    return right(models);
  }

  async #list(place: LoginPlace, tokens: Tokens, refused?: string): Promise<Outcome<CopilotModel[]>> {
    const pass = await this.#pass(place, tokens, refused);
    if (pass._tag === 'Left') return pass;
    const { token, baseUrl } = pass.right;
    if (token === refused || !URL.canParse(baseUrl)) return dead(place, 'is refused');
    const headers = { ...pass.right.headers, authorization: `Bearer ${token}` };
    const answer = await ask(this.ports.http, { method: 'GET', url: `${baseUrl}/models`, headers });
    if (answer._tag === 'Left') return answer;
    const { status, data } = answer.right;
    if (status === 401 && !refused) return this.#list(place, tokens, token);
    if (status === 401 || status === 403) return dead(place, 'is refused');
    const models = readModels(data);
    return models ? right(models) : unexpected("listing Copilot's models", answer.right);
  }
}
