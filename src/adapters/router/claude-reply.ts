// Reads the token counts of a reply that is passing by. Whatever goes wrong here only ends the reading.
import type { IncomingMessage } from 'node:http';
import type { Transform } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { Decompress } from 'fzstd';
import { HANDBACK } from '../../domain/judge/handback.js';
import type { ClaudeReply } from '../../domain/routing/claude-meter.js';
import { tokensInText } from '../../domain/routing/request-size.js';
import type { JsonObject } from '../../ports/index.js';
import { readUsage, withLaterCounts } from '../dialects/anthropic-usage.js';
import { fieldsOf, itemsOf, parseJson } from '../system/outside-data.js';

/** Of one event or document, and of the bytes that wait to be decompressed. */
const MOST_HELD = 8 * 2 ** 20;
/** Far more than the longest reply, so that one which decompresses without end is given up. */
const MOST_READ = 128 * 2 ** 20;
/** Reading in large pieces is cheaper, and leaves the first tokens alone. */
const GATHERED_BYTES = 32 * 2 ** 10;
/** About what a delta has around its text. */
const DELTA_WRAPPING = 80;
const EDITING_TOOLS: readonly unknown[] = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

export interface Counts extends Pick<ClaudeReply, 'usage' | 'isEstimated' | 'searches' | 'isEdit'> {
  /** The reply is its agent's report. */
  readonly isReport: boolean;
}

class Tally {
  #usage: JsonObject = {};
  #characters = 0;
  #isWhole = false;
  #isReport = false;
  #isEdit = false;
  #document = '';
  #read = 0;
  readonly #decoder = new StringDecoder('utf8');
  readonly #parser = createParser({
    maxBufferSize: MOST_HELD,
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw error;
    },
    onEvent: ({ event, data }) => {
      // Nearly all events are deltas, which are not worth parsing.
      if (event === 'content_block_delta') this.#characters += Math.max(1, data.length - DELTA_WRAPPING);
      else this.#see(fieldsOf(parseJson(data)));
    },
  });

  constructor(private readonly isStream: boolean) {}

  feed(bytes: Uint8Array): void {
    if ((this.#read += bytes.length) > (this.isStream ? MOST_READ : MOST_HELD)) throw new RangeError('too large');
    const text = this.#decoder.write(bytes);
    if (this.isStream) this.#parser.feed(text);
    else this.#document += text;
  }

  end(): Counts | undefined {
    if (!this.isStream) {
      const message = fieldsOf(parseJson(this.#document));
      for (const block of itemsOf(message.content)) this.#see({ content_block: block });
      this.#see({ type: 'message_delta', delta: message, usage: message.usage });
    }
    const usage = readUsage(this.#usage);
    if (!usage || !Object.values(usage).some(Boolean)) return undefined;
    const output = this.#isWhole ? usage.output : Math.max(usage.output, tokensInText(this.#characters));
    const searches = fieldsOf(this.#usage.server_tool_use).web_search_requests;
    return {
      usage: { ...usage, output },
      isEstimated: !this.#isWhole,
      searches: Number.isSafeInteger(searches) ? Math.max(0, Number(searches)) : 0,
      isReport: this.#isReport,
      ...(this.#isEdit && { isEdit: true }),
    };
  }

  #see({ type, message, delta, usage, content_block }: Record<string, unknown>): void {
    this.#usage = withLaterCounts(this.#usage, usage ?? fieldsOf(message).usage);
    this.#isWhole ||= type === 'message_delta' && usage !== undefined;
    this.#isReport ||= fieldsOf(delta).stop_reason === 'end_turn' || fieldsOf(content_block).name === HANDBACK;
    this.#isEdit ||= EDITING_TOOLS.includes(fieldsOf(content_block).name);
  }
}

/** Both give what they can of a reply that was cut off. */
function zlibStream(encoding: string): Transform | undefined {
  if (!/^(br|(x-)?gzip|deflate)$/.test(encoding)) return undefined;
  const { constants, createBrotliDecompress, createUnzip } = process.getBuiltinModule('node:zlib');
  return encoding === 'br'
    ? createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })
    : createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
}

/** Only listens, so it never holds the reply back. `count` is called once, unless the reply shows no tokens. */
export function readCounts(reply: IncomingMessage, count: (counts: Counts) => void): void {
  if (reply.statusCode !== 200) return;
  const tally = new Tally(/event-stream/i.test(reply.headers['content-type'] ?? ''));
  const encoding = reply.headers['content-encoding']?.toLowerCase() ?? '';
  const zlib = zlibStream(encoding);
  // Node 20 has no zstd.
  const zstd = encoding === 'zstd' ? new Decompress((bytes) => tally.feed(bytes)) : undefined;
  let isOver = false;

  function finish(): void {
    if (isOver) return;
    isOver = true;
    zlib?.destroy();
    const counts = tally.end();
    if (counts) count(counts);
  }
  const guarded = (take: (bytes: Buffer) => void) => (bytes: Buffer) => {
    try {
      if (!isOver) take(bytes);
    } catch {
      finish();
    }
  };
  const feed = guarded((bytes) => tally.feed(bytes));
  const take = guarded((bytes) => {
    if (zstd) zstd.push(bytes);
    else if (!zlib) tally.feed(bytes);
    else if (zlib.writableLength > MOST_HELD) finish();
    else zlib.write(bytes);
  });
  const gathered: Buffer[] = [];
  let gatheredBytes = 0;
  function takeGathered(): void {
    take(Buffer.concat(gathered.splice(0)));
    gatheredBytes = 0;
  }

  zlib?.on('data', feed).on('error', finish).once('end', finish);
  reply.on('data', (bytes: Buffer) => {
    gathered.push(bytes);
    if ((gatheredBytes += bytes.length) >= GATHERED_BYTES) takeGathered();
  });
  reply.once('close', () => {
    takeGathered();
    if (zlib && !isOver) zlib.end();
    else finish();
  });
}
