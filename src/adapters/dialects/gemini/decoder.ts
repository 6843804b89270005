import type { StopReason } from '../../../ports/index.js';
import { stoppedEarly } from '../failure/errors.js';
import { isList, isObject } from '../json.js';
import { chargesOf } from '../reply/charges.js';
import type { Charges, Decoder } from '../reply/decoder.js';
import { notAReply, shaped, throwIfError } from '../reply/shape.js';
import { argumentsText, type Ending, type ReplyWriter } from '../reply/writer.js';
import type { Attempt } from '../request/attempt.js';
import { Chunk, readUsage, type Grounding, type Part } from './chunk.js';
import { signatureState } from './contents.js';

const STOP_REASONS = new Map<string, StopReason>([
  ['STOP', 'end_turn'],
  ['MAX_TOKENS', 'max_tokens'],
  ['CONTINUATION', 'max_tokens'],
  ['SAFETY', 'refusal'],
  ['RECITATION', 'refusal'],
  ['BLOCKLIST', 'refusal'],
  ['PROHIBITED_CONTENT', 'refusal'],
  ['SPII', 'refusal'],
]);

export class GeminiDecoder implements Decoder {
  /** Held to the end, so that they split no text. */
  readonly #textSignatures: string[] = [];
  readonly #queries = new Set<string>();
  #hasText = false;
  #finishReason: string | undefined;
  #usage: unknown;

  constructor(
    private readonly attempt: Attempt,
    private readonly reply: ReplyWriter,
  ) {}

  /** The stream has no last event of its own, and usage or sources may follow the finish. */
  frame(frame: unknown): undefined {
    for (const chunk of isList(frame) ? frame : [frame]) this.#read(chunk);
  }

  whole(body: unknown): void {
    if (isObject(body) && !body.candidates && !body.promptFeedback) throw notAReply(body);
    this.frame(body);
  }

  end(): Ending | undefined {
    if (this.#finishReason === undefined) return undefined;
    const stopReason = STOP_REASONS.get(this.#finishReason);
    if (!stopReason) throw stoppedEarly(this.#finishReason);
    for (const signature of this.#textSignatures) this.reply.seal(signatureState('text', signature));
    return { stopReason };
  }

  charges(): Charges {
    const usage = this.#finishReason === undefined ? undefined : this.#usage;
    return chargesOf(this.attempt, usage, readUsage, { searches: this.#queries.size });
  }

  #read(frame: unknown): void {
    throwIfError(frame);
    const { candidates, promptFeedback, usageMetadata }: Chunk = shaped(Chunk, frame);
    const candidate = candidates?.[0];
    this.#usage = usageMetadata ?? this.#usage;
    if (!candidate && promptFeedback?.blockReason) this.#finishReason = 'SAFETY';
    if (!candidate) return;
    for (const part of candidate.content?.parts ?? []) this.#readPart(part);
    if (candidate.groundingMetadata) this.#readSources(candidate.groundingMetadata);
    const { finishReason } = candidate;
    if (finishReason && finishReason !== 'FINISH_REASON_UNSPECIFIED' && (this.#finishReason ?? 'STOP') === 'STOP')
      this.#finishReason = finishReason;
  }

  #readPart({ text, thought, thoughtSignature: signature, functionCall: call }: Part): void {
    if (call) {
      const input = argumentsText(call.args);
      this.reply.progress(input.length);
      this.reply.call({
        id: call.id,
        name: call.name,
        arguments: input,
        state: signature ? signatureState('call', signature) : undefined,
      });
    } else if (thought) {
      this.reply.thinking(text ?? '');
      if (signature) this.reply.seal(signatureState('thought', signature));
    } else {
      if (signature && this.#hasText) this.#textSignatures.push(signature);
      else if (signature) this.reply.seal(signatureState('text', signature));
      this.#hasText ||= Boolean(text);
      this.reply.text(text ?? '');
    }
  }

  /** Google's links are redirects, titled with the site that they lead to. */
  #readSources({ groundingChunks, webSearchQueries }: Grounding): void {
    const sources = (groundingChunks ?? []).flatMap(({ web }) => {
      if (!web?.uri) return [];
      const isRedirect = web.uri.startsWith('https://vertexaisearch.');
      return { url: web.uri, title: web.title, site: isRedirect ? (web.domain ?? web.title) : undefined };
    });
    for (const query of webSearchQueries ?? []) if (query) this.#queries.add(query);
    this.reply.found(sources, webSearchQueries?.[0]);
  }
}
