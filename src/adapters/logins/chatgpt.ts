import { right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { modelId } from '../../domain/config/values.js';
import { HARNESSES } from '../../domain/known/harnesses.js';
import { SUBSCRIPTION_BY_AUTH } from '../../domain/known/subscriptions.js';
import type { DeviceCode, ListedModel, LoginAccess, LoginPlace, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { expiryOf, ownerOf } from './claims.js';
import {
  ask,
  cannotLogIn,
  dead,
  isPassing,
  postJson,
  unexpected,
  untilApproved,
  type Answer,
  type LoginProvider,
  type Outcome,
  type Poll,
} from './provider.js';
import { Renewer, type Spend } from './renewer.js';
import type { Stores, Tokens } from './stores.js';

type Ports = Needs<'clock' | 'http'>;

const ISSUER = 'https://auth.openai.com';
/** This is codex's, which lets sonata share a login with codex and opencode. */
const client_id = 'app_EMoamEEZ73f0CkXaXp7hrann';
/** A model that is newer than the codex version that asks is left out of the list, and answers 404. */
const CODEX_VERSION = HARNESSES.codex.testedVersion;
const MODELS_URL = `${SUBSCRIPTION_BY_AUTH['codex-oauth'].baseUrl}/models?client_version=${CODEX_VERSION}`;
const SPENT = /refresh_token_(reused|expired|invalidated)|invalid_grant/;

const Text = t.union([t.string, t.null]);
const Granted = t.partial({ access_token: Text, refresh_token: Text, id_token: Text, expires_in: t.unknown });
const UserCode = t.intersection([
  t.type({ device_auth_id: t.string, user_code: t.string }),
  t.partial({ interval: t.unknown }),
]);
const Approval = t.type({ authorization_code: t.string, code_verifier: t.string });
const Models = t.type({ models: t.UnknownArray });
const Model = t.intersection([
  t.type({ slug: t.string, visibility: t.literal('list') }),
  t.partial({ context_window: t.union([t.number, t.null]) }),
]);

/** A token that the reply leaves out stays as it was. */
function tokensOf({ status, data }: Answer, now: number, old?: Tokens): Tokens | undefined {
  if (status !== 200 || !Granted.is(data) || !(data.access_token || data.refresh_token)) return undefined;
  const [access, refresh] = [data.access_token || old?.access, data.refresh_token || old?.refresh];
  if (!access || !refresh) return undefined;
  const expiresAt = Number(data.expires_in) > 0 ? now + Number(data.expires_in) * 1000 : undefined;
  const tokens = { access, refresh, idToken: data.id_token ?? old?.idToken, accountId: old?.accountId, expiresAt };
  return { ...tokens, expiresAt: expiryOf(tokens) };
}

const spending =
  ({ clock, http }: Ports): Spend =>
  async (old) => {
    const grant = { client_id, grant_type: 'refresh_token', refresh_token: old.refresh };
    const answer = await ask(http, postJson(`${ISSUER}/oauth/token`, grant));
    if (answer._tag === 'Left') return answer;
    const tokens = tokensOf(answer.right, clock.now(), old);
    if (tokens) return right(tokens);
    const { status, data = '' } = answer.right;
    const isSpent = status === 401 || (!isPassing(answer) && SPENT.test(JSON.stringify(data)));
    return isSpent ? 'spent' : unexpected('renewing the ChatGPT login', answer.right);
  };

async function logIn({ clock, http }: Ports, show: (code: DeviceCode) => void): Promise<Result<Tokens>> {
  const begun = await ask(http, postJson(`${ISSUER}/api/accounts/deviceauth/usercode`, { client_id }));
  if (begun._tag === 'Right' && begun.right.status === 404)
    return fail(
      'unavailable',
      'ChatGPT has not enabled login by device code. Run `codex login`, and sonata uses that.',
    );
  if (begun._tag === 'Left' || !UserCode.is(begun.right.data)) return cannotLogIn(begun);
  const { device_auth_id, user_code, interval } = begun.right.data;
  show({ url: `${ISSUER}/codex/device`, code: user_code });

  const approval = await untilApproved(clock, interval, async (): Promise<Poll<t.TypeOf<typeof Approval>>> => {
    const answer = await ask(http, postJson(`${ISSUER}/api/accounts/deviceauth/token`, { device_auth_id, user_code }));
    if (answer._tag === 'Left' || isPassing(answer) || [403, 404].includes(answer.right.status)) return 'pending';
    return Approval.is(answer.right.data) ? right(answer.right.data) : cannotLogIn(answer);
  });
  if (approval._tag === 'Left') return approval;
  const form = new URLSearchParams({
    grant_type: 'authorization_code',
    code: approval.right.authorization_code,
    client_id,
    code_verifier: approval.right.code_verifier,
    redirect_uri: `${ISSUER}/deviceauth/callback`,
  });
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const granted = await ask(http, { method: 'POST', url: `${ISSUER}/oauth/token`, headers, body: String(form) });
  const tokens = granted._tag === 'Right' && tokensOf(granted.right, clock.now());
  return tokens ? right(tokens) : cannotLogIn(granted);
}

const listed = (row: unknown): ListedModel[] =>
  Model.is(row) && modelId.is(row.slug)
    ? [{ id: row.slug, contextWindow: row.context_window || undefined, callsTools: true }]
    : [];

export function chatGpt(stores: Stores, ports: Ports): LoginProvider {
  const renewer = new Renewer(stores, ports.clock, spending(ports));

  async function access(place: LoginPlace, held: Tokens, refused?: string): Promise<Outcome<LoginAccess>> {
    const tokens = await renewer.current(place, held, refused);
    if (tokens._tag === 'Left') return tokens;
    const { account } = ownerOf(tokens.right);
    const headers = {
      originator: 'codex_cli_rs',
      version: CODEX_VERSION,
      ...(account && { 'chatgpt-account-id': account }),
    };
    return right({ token: tokens.right.access, headers });
  }

  async function models(place: LoginPlace, held: Tokens, refused?: string): Promise<Outcome<ListedModel[]>> {
    const granted = await access(place, held, refused);
    if (granted._tag === 'Left') return granted;
    const { token } = granted.right;
    const headers = { ...granted.right.headers, authorization: `Bearer ${token}` };
    const answer = await ask(ports.http, { method: 'GET', url: MODELS_URL, headers });
    if (answer._tag === 'Left') return answer;
    const { status, data } = answer.right;
    if (status === 401) return refused ? dead(place, 'is refused') : models(place, held, token);
    return Models.is(data) ? right(data.models.flatMap(listed)) : unexpected("listing ChatGPT's models", answer.right);
  }

  return {
    access: (place, held, _modelId, refused) => access(place, held, refused),
    models,
    logIn: (show) => logIn(ports, show),
  };
}
