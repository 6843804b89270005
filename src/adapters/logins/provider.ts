// What ChatGPT and Copilot have in common.
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { describeLogin, renewalAdvice } from '../../domain/config/logins.js';
import type {
  Clock,
  DeviceCode,
  Http,
  HttpRequest,
  ListedModel,
  LoginAccess,
  LoginFailure,
  LoginPlace,
  Result,
} from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { parseJson } from '../system/outside-data.js';
import type { Tokens } from './stores.js';

export type Outcome<A> = Either<LoginFailure, A>;

export interface LoginProvider {
  access(place: LoginPlace, tokens: Tokens, modelId: string, refused?: string): Promise<Outcome<LoginAccess>>;
  models(place: LoginPlace, tokens: Tokens): Promise<Outcome<ListedModel[]>>;
  logIn(show: (code: DeviceCode) => void): Promise<Result<Tokens>>;
}

export interface Answer {
  readonly status: number;
  readonly data: unknown;
}

const LIMITS = { timeoutMs: 30_000, maxBytes: 8 * 2 ** 20 };

/** A reply may hold tokens, so no message quotes one. */
export async function ask(http: Http, request: HttpRequest): Promise<Outcome<Answer>> {
  const reply = await http.fetch({
    ...request,
    headers: { accept: 'application/json', ...request.headers },
    ...LIMITS,
  });
  if (reply._tag === 'Left') return left({ kind: 'unreachable', message: reply.left.message });
  return right({ status: reply.right.status, data: parseJson(new TextDecoder().decode(reply.right.body)) });
}

export const postJson = (url: string, body: object): HttpRequest => ({
  method: 'POST',
  url,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

export const dead = (place: LoginPlace, why: string): Outcome<never> =>
  left({ kind: 'bad-key', message: `${describeLogin(place)} ${why}. ${renewalAdvice(place)}` });

export const unexpected = (doing: string, { status }: Answer): Outcome<never> =>
  left({
    kind: 'server-error',
    message: `${doing} failed for now: ${status === 200 ? 'an odd reply' : `HTTP ${status}`}`,
  });

export const cannotLogIn = (answer: Outcome<Answer>): Result<never> =>
  fail(
    'unavailable',
    `The login failed (${answer._tag === 'Left' ? answer.left.message : `HTTP ${answer.right.status}`}). Try again.`,
  );

/** Lets callers that come together share one piece of work. */
export function singleFlight<A>(): (key: string, work: () => Promise<A>) => Promise<A> {
  const flights = new Map<string, Promise<A>>();
  return (key, work) => {
    const flight = flights.get(key) ?? work().finally(() => flights.delete(key));
    flights.set(key, flight);
    return flight;
  };
}

const CODE_LIFETIME_MS = 15 * 60_000;
const USUAL_INTERVAL_S = 5;

export type Poll<A> = Result<A> | 'pending' | 'slow-down';

/** A dropped connection or a busy server does not end a login that the user is in the middle of. */
export const isPassing = (answer: Outcome<Answer>): boolean =>
  answer._tag === 'Left' || answer.right.status >= 500 || answer.right.status === 429;

export async function untilApproved<A>(
  clock: Clock,
  interval: unknown,
  poll: () => Promise<Poll<A>>,
): Promise<Result<A>> {
  const deadline = clock.now() + CODE_LIFETIME_MS;
  let seconds = Number(interval) >= 1 ? Number(interval) : USUAL_INTERVAL_S;
  while (clock.now() < deadline) {
    await new Promise<void>((resolve) => clock.after(seconds * 1000, resolve));
    const state = await poll();
    if (state === 'slow-down') seconds += USUAL_INTERVAL_S;
    else if (state !== 'pending') return state;
  }
  return fail('unavailable', 'The code was not entered within 15 minutes. Run the command again for a new one.');
}
