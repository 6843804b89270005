import { once } from 'node:events';
import { connect } from 'node:net';
import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { routerUrl } from '../../domain/client/client-env.js';
import { fail } from '../../domain/problem.js';
import type { Http, HttpReply, PortHolder, Result } from '../../ports/index.js';
import { Health, HEALTH_PATH } from '../router/control.js';
import { parseJson } from '../../domain/json.js';
import { errorCode } from '../system/read-file.js';

const LIMITS = { timeoutMs: 5000, maxBytes: 65_536 };

const ErrorReply = t.type({ error: t.type({ message: t.string }) });

const jsonOf = ({ body }: HttpReply): unknown => parseJson(new TextDecoder().decode(body));

async function isClosed(port: number): Promise<boolean> {
  const socket = connect({ port, host: '127.0.0.1', signal: AbortSignal.timeout(LIMITS.timeoutMs) });
  try {
    await once(socket, 'connect');
    return false;
  } catch (error) {
    return errorCode(error) === 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}

export async function portHolder(http: Http, port: number): Promise<PortHolder> {
  if (await isClosed(port)) return 'nobody';
  const reply = await http.fetch({ method: 'GET', url: routerUrl(port) + HEALTH_PATH, ...LIMITS });
  return isRight(reply) && Health.is(jsonOf(reply.right)) ? 'router' : 'other';
}

export async function countTokens(
  http: Http,
  port: number,
  alias: string,
  headers: Readonly<Record<string, string>>,
): Promise<Result<void>> {
  const reply = await http.fetch({
    method: 'POST',
    url: `${routerUrl(port)}/v1/messages/count_tokens`,
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify({ model: alias, messages: [{ role: 'user', content: 'Hello.' }] }),
    ...LIMITS,
  });
  if (isLeft(reply)) return reply;
  if (reply.right.status === 200) return right(undefined);
  const body = jsonOf(reply.right);
  return fail('conflict', ErrorReply.is(body) ? body.error.message : `HTTP ${reply.right.status}`);
}
