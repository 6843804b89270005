import { isList, isObject } from '../json.js';
import { chargesOf } from '../reply/charges.js';
import type { Charges, Decoder } from '../reply/decoder.js';
import { mayFinishAgain, type Finish } from '../reply/mend/stop-reason.js';
import { notAReply, shaped, throwIfError } from '../reply/shape.js';
import { argumentsText, type ReplyWriter } from '../reply/writer.js';
import type { Attempt } from '../request/attempt.js';
import { Chunk, readUsage, type Grounding, type Part } from './chunk.js';
import { signatureState } from './contents.js';

export class GeminiDecoder implements Decoder {
  /** Held to the end, so that they split no text. */
  readonly #textSignatures: string[] = [];
  readonly #queries = new Set<string>();
  #hasParts = false;
  #hasText = false;
  #finishReason: string | undefined;
  #isBlocked = false;
  #isWhole = false;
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
    this.#isWhole = this.#hasParts;
  }

  end(): Finish | undefined {
    if (this.#finishReason === undefined && !this.#isWhole) return undefined;
    for (const signature of this.#textSignatures) this.reply.seal(signatureState('text', signature));
    return { reason: this.#finishReason, detail: this.#isBlocked ? 'SAFETY' : undefined };
  }

  charges(): Charges {
    const usage = this.#finishReason === undefined && !this.#isWhole ? undefined : this.#usage;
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
    const { finishReason, safetyRatings } = candidate;
    if (safetyRatings?.some(({ blocked }) => blocked)) this.#isBlocked = true;
    if (finishReason && finishReason !== 'FINISH_REASON_UNSPECIFIED' && mayFinishAgain(this.#finishReason))
      this.#finishReason = finishReason;
  }

  #readPart({ text, thought, thoughtSignature: signature, functionCall: call }: Part): void {
    this.#hasParts = true;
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
