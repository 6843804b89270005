import { left } from 'fp-ts/lib/Either.js';
import type { CallOutcome, Login, LoginAccess, ModelCall, Needs, Problem, ReplyEvent } from '../../ports/index.js';
import { commandKey } from '../config/extras.js';
import { renewalAdvice } from '../config/logins.js';
import { callModel } from './call-model.js';
import type { KeyedRoute } from './cool-downs.js';

type Ports = Needs<'clock' | 'credentials' | 'gateways' | 'logins'>;
type Emit = (event: ReplyEvent) => void;

function withAccess({ target, ...call }: ModelCall, access: LoginAccess): ModelCall {
  const { token, headers, baseUrl = target.baseUrl, dialect = target.dialect, outputLimit = Infinity, levels } = access;
  const adjustments = { levels, ...target.adjustments };
  return {
    ...call,
    target: { ...target, apiKey: token, headers, baseUrl, dialect, adjustments },
    request: { ...call.request, max_tokens: Math.min(call.request.max_tokens, outputLimit) },
  };
}

/** A token may be revoked before it expires, so a 401 gets one more try with a new one. */
async function callWithLogin(ports: Ports, login: Login, call: ModelCall, emit: Emit): Promise<CallOutcome> {
  const { modelId } = call.target;
  const access = await ports.logins.access(login, modelId);
  if (access._tag === 'Left') return access;
  let outcome = await callModel(ports, withAccess(call, access.right), emit);
  if (outcome._tag === 'Left' && outcome.left.status === 401) {
    const renewed = await ports.logins.access(login, modelId, access.right.token);
    if (renewed._tag === 'Left') return renewed;
    if (renewed.right.token !== access.right.token)
      outcome = await callModel(ports, withAccess(call, renewed.right), emit);
  }
  if (outcome._tag === 'Right' || outcome.left.kind !== 'bad-key') return outcome;
  return left({ ...outcome.left, message: `${outcome.left.message.replace(/\.$/, '')}. ${renewalAdvice(login)}` });
}

const withoutKey = ({ kind, message }: Problem): CallOutcome =>
  left({ kind: kind === 'busy' ? 'unreachable' : 'bad-key', message });

/** A command's key is short-lived, so one that is refused is asked for again, once. */
async function callWithCommand(
  ports: Ports,
  command: readonly string[],
  call: ModelCall,
  emit: Emit,
): Promise<CallOutcome> {
  const callWith = (apiKey: string): Promise<CallOutcome> =>
    callModel(ports, { ...call, target: { ...call.target, apiKey } }, emit);
  const key = await commandKey(ports.credentials, command);
  if (key._tag === 'Left') return withoutKey(key.left);
  const outcome = await callWith(key.right);
  if (outcome._tag === 'Right') return outcome;
  const { kind, status = 0 } = outcome.left;
  if (kind !== 'bad-key' && status !== 401) return outcome;
  const renewed = await commandKey(ports.credentials, command, key.right);
  // A reply that had begun may have been passed on and billed, so only the next call gets the new key.
  if (status < 400) return outcome;
  if (renewed._tag === 'Left') return withoutKey(renewed.left);
  return renewed.right === key.right ? outcome : callWith(renewed.right);
}

/** Calls a route's model with its key or login. */
export function callRoute(ports: Ports, { route }: KeyedRoute, call: ModelCall, emit: Emit): Promise<CallOutcome> {
  if (route.login) return callWithLogin(ports, route.login, call, emit);
  return route.keyCommand ? callWithCommand(ports, route.keyCommand, call, emit) : callModel(ports, call, emit);
}
