import { isLeft, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { routerUrl } from '../../app/client/client-env.js';
import type { Http, HttpReply, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { parseJson } from '../system/outside-data.js';

const LIMITS = { timeoutMs: 5000, maxBytes: 65_536 };

const ErrorReply = t.type({ error: t.type({ message: t.string }) });

const jsonOf = ({ body }: HttpReply): unknown => parseJson(new TextDecoder().decode(body));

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
