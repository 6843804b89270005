import { left } from 'fp-ts/lib/Either.js';
import type { CallOutcome, Login, LoginAccess, ModelCall, Needs, ReplyEvent } from '../../ports/index.js';
import { renewalAdvice } from '../config/logins.js';
import { callModel } from './call-model.js';
import type { KeyedRoute } from './cool-downs.js';

type Ports = Needs<'clock' | 'gateways' | 'logins'>;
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

/** Calls a route's model with its key or login. */
export const callRoute = (
  ports: Ports,
  { route: { login } }: KeyedRoute,
  call: ModelCall,
  emit: Emit,
): Promise<CallOutcome> => (login ? callWithLogin(ports, login, call, emit) : callModel(ports, call, emit));
