// How a listener proves that it is this user's router, without being handed a secret. Every prompt waits for this, so
// Node's modules are loaded on use, and `node:http` not at all.
import * as t from 'io-ts';
import { TOKEN_HEADER } from '../../app/client/client-env.js';
import type { RunningRouter } from '../../ports/index.js';
import { StoredToken } from '../credentials/stored-token.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';

export const HEALTH_PATH = '/__sonata_health';

export const Identity = t.type({ pid: t.number, port: t.number, version: t.string, startedAt: t.number });

/** `proof` is null from a router that can give none, and absent from a release that knows of none. */
const Health = t.intersection([Identity, t.partial({ proof: t.union([t.string, t.null]), isStateGone: t.boolean })]);
export type Health = t.TypeOf<typeof Health>;

/** It covers the port, so the answer of the real router on another is of no use to a listener that relays it. */
export const proofOf = (token: string, challenge: string, { port, pid, version, startedAt }: RunningRouter): string =>
  process
    .getBuiltinModule('node:crypto')
    .createHmac('sha256', token)
    .update(JSON.stringify(['router', challenge, port, pid, version, startedAt]))
    .digest('base64url');

export type Answer =
  /** `closed` is also a connection that ended without a word, and `silent` one that was still open at the deadline. */
  | { readonly outcome: 'closed' | 'silent' }
  /** Anyone can claim to be a router. */
  | { readonly outcome: 'unproved'; readonly claim?: Health }
  | { readonly outcome: 'proved'; readonly router: RunningRouter };

const LONGEST_REPLY = 4096;

/** What the listener has said when its JSON is whole, or it closes, has said too much, or runs out of time. */
function ask(port: number, path: string, withinMs: number, headers = ''): Promise<{ text: string; isLate: boolean }> {
  return new Promise((resolve) => {
    let text = '';
    const finish = (isLate = false): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve({ text, isLate });
    };
    // Reading into a buffer spares the first use of Node's streams.
    const buffer = Buffer.allocUnsafe(LONGEST_REPLY);
    const callback = (length: number): boolean => {
      text += buffer.toString('utf8', 0, length);
      if (text.length > LONGEST_REPLY || t.UnknownRecord.is(bodyOf(text))) finish();
      return true;
    };
    const socket = process
      .getBuiltinModule('node:net')
      .connect({ port, host: '127.0.0.1', onread: { buffer, callback } });
    const timer = setTimeout(finish, withinMs, true);
    socket.on('error', () => finish()).on('end', () => finish());
    socket.write(`GET ${path} HTTP/1.0\r\nHost: 127.0.0.1:${port}\r\n${headers}\r\n`);
  });
}

const bodyOf = (reply: string): unknown => parseJson(reply.slice(reply.indexOf('\r\n\r\n')));

function storedToken(paths: Paths): string | undefined {
  const stored = parseJson(readIfReadable(statePath(paths, 'token')) ?? '');
  return StoredToken.is(stored) ? stored.token : undefined;
}

export async function challenge(paths: Paths, port: number, withinMs: number): Promise<Answer> {
  const nonce = process.getBuiltinModule('node:crypto').randomBytes(16).toString('hex');
  const { text, isLate } = await ask(port, `${HEALTH_PATH}?challenge=${nonce}`, withinMs);
  if (!text) return { outcome: isLate ? 'silent' : 'closed' };
  const claim = bodyOf(text);
  if (!Health.is(claim)) return { outcome: 'unproved' };
  const router = { pid: claim.pid, port, version: claim.version, startedAt: claim.startedAt };
  // Read only now, since a router makes the token on first use. No challenge is used twice, so timing tells nothing.
  const token = storedToken(paths);
  return token && claim.proof === proofOf(token, nonce, router)
    ? { outcome: 'proved', router }
    : { outcome: 'unproved', claim };
}

/** Sends the token, so `router` must have just proved itself. Gives the JSON of a short reply, if there is one. */
export async function askProved(paths: Paths, router: RunningRouter, path: string, withinMs: number): Promise<unknown> {
  return bodyOf((await ask(router.port, path, withinMs, `${TOKEN_HEADER}: ${storedToken(paths) ?? ''}\r\n`)).text);
}
