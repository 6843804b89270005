import { isAscii, isUtf8, transcode } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { nestsDeeperThan } from '../../domain/json.js';
import { messageOf } from '../../domain/problem.js';
import type { Refusal } from '../../domain/routing/refusal.js';

const MAX_BODY_BYTES = 64 * 2 ** 20;
const MAX_DEPTH = 200;
/** Above this, parsing a body of nothing but brackets would stall the router, so its bytes are checked first. */
const PARSE_FIRST_BYTES = 2 * 2 ** 20;

const TOO_LARGE: Refusal = {
  kind: 'too-large',
  message: 'The request is larger than 64 MB. Send fewer or smaller files.',
};
const TOO_DEEP: Refusal = { kind: 'bad-request', message: `The request is nested more than ${MAX_DEPTH} levels deep.` };

export interface RequestBody {
  /** As it arrived, for passing on. */
  readonly raw: Buffer;
  readonly json: Readonly<Record<string, unknown>>;
  readonly jsonBytes: number;
}

/** Gives nothing for a body that is too large, or whose client left before it was whole. */
function readBytes(request: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length <= MAX_BODY_BYTES) return void chunks.push(chunk);
      chunks.length = 0;
      resolve(undefined);
    });
    request.once('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.once('close', () => resolve(undefined));
    if (request.destroyed) resolve(undefined);
  });
}

async function decompress(raw: Buffer, encoding: string): Promise<Buffer> {
  const zlib = await import('node:zlib');
  const limit = { maxOutputLength: MAX_BODY_BYTES };
  return encoding === 'br' ? promisify(zlib.brotliDecompress)(raw, limit) : promisify(zlib.unzip)(raw, limit);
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

export async function readJsonBody(request: IncomingMessage): Promise<Either<Refusal, RequestBody>> {
  const raw = await readBytes(request);
  if (!raw) return left(TOO_LARGE);
  try {
    const encoding = request.headers['content-encoding'] ?? 'identity';
    const bytes = encoding === 'identity' ? raw : await decompress(raw, encoding);
    if (bytes.length > PARSE_FIRST_BYTES && bytesNestTooDeep(bytes)) return left(TOO_DEEP);
    const json: unknown = JSON.parse(textOf(bytes));
    if (nestsDeeperThan(MAX_DEPTH, json)) return left(TOO_DEEP);
    if (typeof json !== 'object' || json === null || Array.isArray(json)) throw new Error('it is not an object');
    return right({ raw, json: json as RequestBody['json'], jsonBytes: bytes.length });
  } catch (error) {
    if (error instanceof RangeError) return left(TOO_LARGE);
    return left({ kind: 'bad-request', message: `The request body is not a JSON object: ${messageOf(error)}` });
  }
}
