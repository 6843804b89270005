import { GatewayError, malformed } from '../failure/errors.js';
import { chargesOf } from '../reply/charges.js';
import type { Charges, Decoder } from '../reply/decoder.js';
import type { Finish } from '../reply/mend/stop-reason.js';
import { notAReply, shaped, throwIfError } from '../reply/shape.js';
import type { ReplyWriter } from '../reply/writer.js';
import type { Attempt } from '../request/attempt.js';
import { FinalEvent, FinalResponse, ItemEvent, Piece, readUsage, searchesOf, Typed } from './events.js';
import { Output, type OutputItem } from './output.js';

function required(text: string | undefined): string {
  if (text === undefined) throw malformed('an event lacks its content');
  return text;
}

type PieceReader = readonly [itemType: string, read: (item: OutputItem, piece: Piece) => void];
const SAYS: PieceReader = ['message', (item, { delta }) => item.say(required(delta))];
const THINKS: PieceReader = [
  'reasoning',
  (item, { delta, summary_index }) => item.think(required(delta), summary_index),
];

const PIECES = new Map<string, PieceReader>([
  ['response.output_text.delta', SAYS],
  ['response.refusal.delta', SAYS],
  ['response.reasoning_summary_text.delta', THINKS],
  ['response.reasoning_text.delta', THINKS],
  [
    'response.function_call_arguments.delta',
    ['function_call', (item, { delta }) => item.addArguments(required(delta))],
  ],
  [
    'response.function_call_arguments.done',
    ['function_call', (item, piece) => item.setArguments(required(piece.arguments))],
  ],
  ['response.output_text.annotation.added', ['message', (item, { annotation = {} }) => item.cite([annotation])]],
]);

/** The final events, with the status that each implies. */
const FINAL_STATUSES = new Map([
  ['response.completed', 'completed'],
  ['response.done', 'completed'],
  ['response.incomplete', 'incomplete'],
  ['response.failed', 'failed'],
]);

export class ResponsesDecoder implements Decoder {
  readonly #output: Output;
  /** The item that a piece belongs to if it names none. */
  #latest: number | string = 0;
  #final: FinalResponse | undefined;

  constructor(
    private readonly attempt: Attempt,
    private readonly reply: ReplyWriter,
  ) {
    this.#output = new Output(reply);
  }

  frame(frame: unknown): 'stop' | undefined {
    throwIfError(frame);
    const { type } = shaped(Typed, frame);
    const reader = PIECES.get(type);
    if (reader) {
      const piece = shaped(Piece, frame);
      reader[1](this.#output.at(piece.output_index ?? piece.item_id ?? this.#latest, { type: reader[0] }), piece);
    } else if (type === 'response.output_item.added' || type === 'response.output_item.done') {
      const { item, output_index } = shaped(ItemEvent, frame);
      // llama-server numbers no item, and a call there has only its `call_id`.
      this.#latest = output_index ?? item.id ?? item.call_id ?? 0;
      const known = this.#output.at(this.#latest, item);
      this.reply.step();
      if (type.endsWith('done')) known.finish(item);
    } else if (FINAL_STATUSES.has(type)) {
      const { response } = shaped(FinalEvent, frame);
      const implied = FINAL_STATUSES.get(type);
      this.#final = { ...response, status: implied === 'completed' ? (response.status ?? implied) : implied };
    }
    return this.#final && 'stop';
  }

  whole(body: unknown): void {
    const response = shaped(FinalResponse, body);
    if (!response.output) throw notAReply(body);
    this.#final = response;
  }

  done(): void {
    if (this.#output.isWhole()) this.#final ??= {};
  }

  end(): Finish | undefined {
    if (!this.#final) return undefined;
    const { status, error, incomplete_details, output } = this.#final;
    if (error) throw new GatewayError(error);
    const detail = incomplete_details?.reason;
    this.#output.finish(output ?? []);
    const wasCut = this.#output.items().at(-1)?.status === 'incomplete';
    const reason = (status === 'incomplete' ? detail : undefined) ?? status ?? undefined;
    return { reason, detail: detail ?? (wasCut && status === 'completed' ? 'max_output_tokens' : undefined) };
  }

  charges(): Charges {
    const searches = searchesOf(this.#final, this.#output.items());
    return chargesOf(this.attempt, this.#final?.usage, readUsage, { searches });
  }
}
