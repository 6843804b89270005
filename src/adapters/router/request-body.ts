import { isAscii, isUtf8, transcode } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { flatMap, left, right, type Either } from 'fp-ts/lib/Either.js';
import { ALIAS_PREFIX } from '../../domain/config/agent-name.js';
import type { Refusal } from '../../domain/routing/refusal.js';
import { messageOf } from '../../ports/problem.js';
import { nestsDeeperThan } from '../system/outside-data.js';
import { MEMORY_FULL, type MemoryShare } from './memory-limit.js';
import { memoryNeeded } from './memory-needed.js';

const MAX_BODY_BYTES = 64 * 2 ** 20;
const MAX_DEPTH = 200;
/** Above this, parsing a body of nothing but brackets would stall the router, so its bytes are checked first. */
const PARSE_FIRST_BYTES = 2 * 2 ** 20;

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

/** A client that left before its body was whole gets a refusal too, which goes nowhere. */
function readBytes(request: IncomingMessage, share: MemoryShare): Promise<Either<Refusal, Buffer>> {
  const declared = Number(request.headers['content-length'] ?? 0);
  if (declared > MAX_BODY_BYTES) return Promise.resolve(left(TOO_LARGE));
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let length = 0;
    let isForTier: boolean | undefined;
    let fits = true;
    request.on('data', (chunk: Buffer) => {
      length += chunk.length;
      isForTier ??= FOR_A_TIER.test(chunk.toString('latin1', 0, 100));
      if (isForTier) fits &&= share.keep(Math.max(declared, length));
      if (fits && length <= MAX_BODY_BYTES) return void chunks.push(chunk);
      chunks.length = 0;
      if (length > MAX_BODY_BYTES) resolve(left(TOO_LARGE));
    });
    // A client that is still sending may not read its answer.
    request.once('end', () => resolve(fits ? right(Buffer.concat(chunks.splice(0))) : left(MEMORY_FULL)));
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

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

function bytesNestTooDeep(bytes: Buffer): boolean {
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE)
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) at += Number(bytes[at] === BACKSLASH);
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && ++depth > MAX_DEPTH) return true;
  }
  return false;
}

/** V8 decodes UTF-8 a byte at a time once it meets a character beyond ASCII. These two routes use SIMD. */
function textOf(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString('latin1');
  return isUtf8(bytes) ? transcode(bytes, 'utf8', 'utf16le').toString('utf16le') : bytes.toString();
}

/** Apart from `checked`, so that the closure holds neither the parsed body nor its decompressed bytes. */
const jsonOf = (parsed: WeakRef<Fields>, raw: Buffer, encoding: string | undefined) => (): Fields =>
  parsed.deref() ?? (JSON.parse(textOf(decompress(raw, encoding))) as Fields);

function checked(raw: Buffer, encoding: string | undefined): Either<Refusal, RequestBody> {
  try {
    const bytes = decompress(raw, encoding);
    if (bytes.length > PARSE_FIRST_BYTES && bytesNestTooDeep(bytes)) return left(TOO_DEEP);
    const json: unknown = JSON.parse(textOf(bytes));
    if (nestsDeeperThan(MAX_DEPTH, json)) return left(TOO_DEEP);
    if (typeof json !== 'object' || json === null || Array.isArray(json)) throw new Error('it is not an object');
    const fields = json as Fields;
    return right({
      raw,
      model: fields.model,
      hasTools: Array.isArray(fields.tools) && fields.tools.length > 0,
      jsonBytes: bytes.length,
      neededBytes: raw.length + memoryNeeded(bytes, fields),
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
  return flatMap(await readBytes(request, share), (raw) => checked(raw, request.headers['content-encoding']));
}
