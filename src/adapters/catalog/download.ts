import { right } from 'fp-ts/lib/Either.js';
import type { FetchRequest, Http, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { isOffline } from '../system/offline.js';

const LIMITS = { timeoutMs: 120_000, maxBytes: 64 * 2 ** 20 };

/** Fetches a source's data, unless the user has forbidden all but the URLs in the config. */
export async function download(
  http: Http,
  request: Pick<FetchRequest, 'url' | 'headers' | 'onProgress'>,
  explanations: Readonly<Record<number, string>> = {},
): Promise<Result<Uint8Array>> {
  const { host } = new URL(request.url);
  if (isOffline()) return fail('unavailable', `SONATA_OFFLINE is set, so ${host} is not contacted.`);
  const reply = await http.fetch({ method: 'GET', ...LIMITS, ...request });
  if (reply._tag === 'Left') return fail('unavailable', `${reply.left.message}. Check the network or the proxy.`);
  const { status, body } = reply.right;
  if (status === 200) return right(body);
  return fail('unavailable', `${host} answered with HTTP ${status}. ${explanations[status] ?? 'Try again later.'}`);
}
