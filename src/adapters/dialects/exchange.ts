import { left, right } from 'fp-ts/lib/Either.js';
import type {
  CallFailure,
  CallOutcome,
  HttpRequest,
  HttpStream,
  ModelCall,
  Needs,
  ReplyEvent,
} from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { withAzureKey } from '../http/azure.js';
import { bodyWith, headersWith, secretsIn, urlWith } from '../http/extras.js';
import { safeLine } from '../http/safe-line.js';
import { bodyWriter } from '../system/body-bytes.js';
import { parseJson } from '../system/outside-data.js';
import type { Dialect } from './dialect.js';
import { GatewayError, ReplyFailure } from './failure/errors.js';
import { failureToConnect, refusalOf } from './failure/refusal.js';
import { plainerFormsOf } from './plainer-forms.js';
import { planHeaders } from './plans/headers.js';
import { withQuota } from './plans/quota.js';
import { readFrames } from './reply/frames.js';
import { LIMITS } from './reply/limits.js';
import { ReplyWriter } from './reply/writer.js';
import { planAttempt, type Attempt } from './request/attempt.js';
import { inPlainForm } from './request/plain-request.js';

type Emit = (event: ReplyEvent) => void;

const writeBody = bodyWriter();

function httpRequestOf(dialect: Dialect, attempt: Attempt): HttpRequest {
  const { url, headers, body } = dialect.encode(inPlainForm(attempt));
  const { sessionHeader } = attempt.quirks;
  const { baseUrl, apiKey, extras } = attempt.target;
  return {
    method: 'POST',
    url: urlWith(url, extras),
    headers: {
      'content-type': 'application/json',
      accept: 'text/event-stream, application/json',
      ...(sessionHeader && { [sessionHeader]: attempt.cacheKey }),
      ...headersWith(withAzureKey(headers, baseUrl, apiKey), extras),
      ...planHeaders(attempt),
      ...attempt.target.headers,
    },
    body: writeBody(`${attempt.conversation} ${attempt.issuer}`, bodyWith(body, extras)),
    signal: attempt.signal,
  };
}

async function readErrorBody(response: HttpStream): Promise<unknown> {
  let text = '';
  // A body that breaks off still has its status, and perhaps its first words.
  await response.read((more) => ((text += more).length > LIMITS.errorBody ? 'stop' : undefined)).catch(() => undefined);
  return parseJson(text) ?? text.slice(0, LIMITS.errorBody);
}

async function receive(
  response: HttpStream,
  dialect: Dialect,
  attempt: Attempt,
  emit: Emit,
  now: () => number,
): Promise<CallOutcome> {
  const { status } = response;
  if (status >= 300) return left(refusalOf(await readErrorBody(response), response, attempt, now()));
  const reply = new ReplyWriter(attempt, emit);
  const decoder = dialect.decoder(attempt, reply);
  try {
    const breakage = await readFrames(response, decoder, reply.mends);
    const finish = attempt.signal.aborted ? undefined : decoder.end(breakage === undefined);
    if (!finish) throw new ReplyFailure('cut', breakage ?? 'the stream ended before the reply did');
    const charges = decoder.charges();
    return right({ ...(await reply.finish(finish, charges.usage)), ...charges });
  } catch (error) {
    const failure: CallFailure =
      error instanceof GatewayError
        ? refusalOf(error.body, response, attempt, now())
        : { kind: error instanceof ReplyFailure ? error.kind : 'malformed', message: messageOf(error), status };
    return left({ ...failure, ...decoder.charges() });
  }
}

async function send(
  { http, clock }: Needs<'http' | 'clock'>,
  dialect: Dialect,
  attempt: Attempt,
  emit: Emit,
): Promise<CallOutcome> {
  let sending: Promise<HttpStream>;
  try {
    // No name holds the body, so that it can be collected while the model works.
    sending = http.stream(httpRequestOf(dialect, attempt));
  } catch (error) {
    return left({ kind: 'bad-request', message: `the request cannot be translated: ${messageOf(error)}` });
  }
  const { host } = new URL(attempt.target.baseUrl);
  return sending.then(
    async (response) => {
      const outcome = await receive(response, dialect, attempt, emit, () => clock.now());
      return withQuota(outcome, attempt.target, response.headers, clock.now());
    },
    (error: unknown) => left(failureToConnect(host, messageOf(error))),
  );
}

/** A reply that has begun is billed, so its request is not sent again in any form. */
function withNextForms(failure: CallFailure, hasEmitted: boolean, dialect: Dialect, attempt: Attempt): CallFailure {
  const { repair, repairHoldsOnce, ...final } = failure;
  if (hasEmitted || (failure.usage ?? failure.promptUsage ?? failure.reportedUsd)) return final;
  const plainer = plainerFormsOf(dialect, attempt, failure);
  return plainer ? { ...failure, plainer } : failure;
}

/** One call to one model, from its encoding to its outcome. */
export async function exchange(
  ports: Needs<'http' | 'clock'>,
  dialect: Dialect,
  call: ModelCall,
  emit: Emit,
): Promise<CallOutcome> {
  const attempt = planAttempt(call);
  let hasEmitted = false;
  const outcome = await send(ports, dialect, attempt, (event) => {
    hasEmitted = true;
    emit(event);
  });
  const sent = attempt.level && { sentLevel: attempt.level };
  if (outcome._tag === 'Right') return right({ ...outcome.right, ...sent });
  const failure = { ...withNextForms(outcome.left, hasEmitted, dialect, attempt), ...sent };
  return call.signal.aborted
    ? left({ ...failure, kind: 'cut', message: 'the request was cancelled' })
    : left({ ...failure, message: safeLine(failure.message, call.target.apiKey, ...secretsIn(call.target.extras)) });
}
