import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { flatMap, left, right, type Either } from 'fp-ts/lib/Either.js';
import { ALIAS_PREFIX } from '../../domain/config/agent-name.js';
import type { Refusal } from '../../domain/routing/refusal.js';
import { messageOf } from '../../ports/problem.js';
import { LastTurns } from '../system/last-turns.js';
import { clientId } from './access.js';
import { MEMORY_FULL, type MemoryShare } from './memory-limit.js';
import { memoryKept, memoryNeeded } from './memory-needed.js';
import { MAX_DEPTH, outlineOf, type Outline } from './outline.js';
import { parseBytes, parseOutlined } from './parse-body.js';

const MAX_BODY_BYTES = 64 * 2 ** 20;
const DISCARD_WITHIN_MS = 500;
/** The router is busy then, and a client that cannot finish sending does not learn to try again. */
const DISCARD_WHEN_FULL_WITHIN_MS = 60_000;
const HEAD_BYTES = 100;

const TOO_LARGE: Refusal = {
  kind: 'too-large',
  message: 'The request is larger than 64 MB. Send fewer or smaller files.',
};
const TOO_DEEP: Refusal = { kind: 'bad-request', message: `The request is nested more than ${MAX_DEPTH} levels deep.` };

type Fields = Readonly<Record<string, unknown>>;

/** A body that is known to be a JSON object. Only its bytes are held, which are outside the heap. */
export interface RequestBody {
  /** As it arrived, for passing on. */
  readonly raw: Buffer;
  readonly model: unknown;
  readonly hasTools: boolean;
  readonly jsonBytes: number;
  /** The memory that answering it takes, in bytes. */
  readonly neededBytes: number;
  /** Parses it again if it has been collected since. */
  json(): Fields;
}

/** Claude Code names the model first, so a tier's request is known before it has been read. */
const FOR_A_TIER = new RegExp(`^\\s*{\\s*"model"\\s*:\\s*"${ALIAS_PREFIX}`);

/** A client that is still sending may not read its answer, so it gets a moment to finish. */
async function discard(request: IncomingMessage, refusal: Refusal): Promise<Either<Refusal, never>> {
  const signal = AbortSignal.timeout(refusal === MEMORY_FULL ? DISCARD_WHEN_FULL_WITHIN_MS : DISCARD_WITHIN_MS);
  await finished(request.resume(), { signal }).catch(() => undefined);
  return left(refusal);
}

/** A client that left before its body was whole gets a refusal too, which goes nowhere. */
function readBytes(request: IncomingMessage, share: MemoryShare): Promise<Either<Refusal, Buffer>> {
  const declared = Number(request.headers['content-length'] ?? 0);
  if (declared > MAX_BODY_BYTES) return discard(request, TOO_LARGE);
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let length = 0;
    let isForTier: boolean | undefined;
    const refuse = (refusal: Refusal): void => {
      chunks.length = 0;
      resolve(discard(request.off('data', onData), refusal));
    };
    const onData = (chunk: Buffer): void => {
      length += chunk.length;
      isForTier ??= FOR_A_TIER.test(chunk.toString('latin1', 0, HEAD_BYTES));
      if (length > MAX_BODY_BYTES) refuse(TOO_LARGE);
      else if (isForTier && !share.keep(Math.max(declared, length))) refuse(MEMORY_FULL);
      else chunks.push(chunk);
    };
    request.on('data', onData).once('end', () => resolve(right(Buffer.concat(chunks.splice(0)))));
    request.once('close', () => resolve(left(TOO_LARGE)));
    if (request.destroyed) resolve(left(TOO_LARGE));
  });
}

/** Synchronous, so that only one body at a time is held at its full size. */
function decompress(raw: Buffer, encoding = 'identity'): Buffer {
  if (encoding === 'identity') return raw;
  const { brotliDecompressSync, unzipSync } = process.getBuiltinModule('node:zlib');
  return (encoding === 'br' ? brotliDecompressSync : unzipSync)(raw, { maxOutputLength: MAX_BODY_BYTES });
}

/** Apart from `checked`, so that the closure holds neither the parsed body nor its decompressed bytes. */
const jsonOf = (parsed: WeakRef<Fields>, raw: Buffer, encoding: string | undefined) => (): Fields =>
  parsed.deref() ?? (parseBytes(decompress(raw, encoding)) as Fields);

/** The outline of each agent's last request, with its parsed items. */
const outlines = new LastTurns<Outline & { readonly memoryBytes: number }>();

/** A body begins with its model, which tells an agent's turns from the small requests made beside them. */
const conversationOf = (headers: IncomingHttpHeaders, bytes: Buffer): string =>
  `${clientId(headers, 'session')} ${clientId(headers, 'agent')} ${bytes.toString('latin1', 0, HEAD_BYTES)}`;

function checked(raw: Buffer, headers: IncomingHttpHeaders): Either<Refusal, RequestBody> {
  const encoding = headers['content-encoding'];
  try {
    const bytes = decompress(raw, encoding);
    const conversation = conversationOf(headers, bytes);
    const outline = outlineOf(bytes, outlines.get(conversation));
    if (!outline) return left(TOO_DEEP);
    const json = parseOutlined(outline);
    if (typeof json !== 'object' || json === null || Array.isArray(json)) throw new Error('it is not an object');
    const fields = json as Fields;
    outlines.set(conversation, { ...outline, memoryBytes: memoryKept(outline) });
    return right({
      raw,
      model: fields.model,
      hasTools: Array.isArray(fields.tools) && fields.tools.length > 0,
      jsonBytes: bytes.length,
      neededBytes: raw.length + memoryNeeded(outline, fields),
      json: jsonOf(new WeakRef(fields), raw, encoding),
    });
  } catch (error) {
    if (error instanceof RangeError) return left(TOO_LARGE);
    return left({ kind: 'bad-request', message: `The request body is not a JSON object: ${messageOf(error)}` });
  }
}

export async function readJsonBody(
  request: IncomingMessage,
  share: MemoryShare,
): Promise<Either<Refusal, RequestBody>> {
  return flatMap(await readBytes(request, share), (raw) => checked(raw, request.headers));
}
