import { malformed } from '../failure/errors.js';
import { LIMITS } from '../reply/limits.js';
import type { WireCall } from '../reply/mend/calls.js';
import { Fragments } from '../reply/mend/fragments.js';
import { argumentsText } from '../reply/writer.js';
import type { CallPiece } from './chunk.js';

interface Call<Arguments = Fragments> {
  index?: number | null;
  id: string;
  name: string;
  arguments: Arguments;
  extra?: unknown;
}

type Piece = Call<string>;

/** Some gateways open a call with `{}` for arguments that are still to come, or repeat it whole at its end. */
function isResent({ id, arguments: known }: Call, piece: Piece): boolean {
  if (piece.id) return piece.id === id && known.isReplacedBy(piece.arguments);
  return !piece.name && (known.text === '{}' || known.text === piece.arguments);
}

/** Puts calls together from their fragments, whatever a gateway does with indexes and ids. */
export class CallCollector {
  readonly #calls: Call[] = [];

  /** Returns how many characters were new. */
  add({ index, id: rawId, function: called, extra_content }: CallPiece): number {
    const text = argumentsText(called?.arguments ?? '');
    const piece: Piece = {
      index,
      id: String(rawId ?? '').trim(),
      name: called?.name ?? '',
      arguments: text,
      extra: extra_content,
    };
    if (!piece.id && !piece.name && !text && !extra_content) return 0;
    const call = this.#continuedBy(piece);
    if (!call) return this.#start(piece);
    if (text.trimStart().startsWith('{') && call.arguments.isWhole && !isResent(call, piece))
      return this.#start({ ...piece, name: piece.name || call.name });
    const nameLength = call.name ? 0 : piece.name.length;
    call.id ||= piece.id;
    call.name ||= piece.name;
    call.extra ??= piece.extra;
    return nameLength + call.arguments.add(text);
  }

  all(): WireCall[] {
    return this.#calls.map(({ id, name, arguments: { text, restarts }, extra }) => ({
      id,
      name,
      arguments: text,
      restarts,
      state: extra ? JSON.stringify({ callExtra: extra }) : undefined,
    }));
  }

  #continuedBy({ index, id, name }: Piece): Call | undefined {
    const atIndex = (call: Call): boolean => index == null || call.index === index;
    const sameId = id ? this.#calls.findLast((call) => call.id === id && (!name || atIndex(call))) : undefined;
    const call = sameId ?? this.#calls.findLast(atIndex) ?? (id || name ? undefined : this.#calls.at(-1));
    if (!call || (name && call.name && name !== call.name)) return undefined;
    // A new id is a new call, except from the gateways that put a fresh one on every fragment.
    const hasNewId = id && call.id && !sameId;
    return hasNewId && (name || call.arguments.isWhole) ? undefined : call;
  }

  #start(piece: Piece): number {
    const call = { ...piece, arguments: new Fragments() };
    if (this.#calls.push(call) > LIMITS.calls) throw malformed(`the reply has more than ${LIMITS.calls} calls`);
    return call.name.length + call.arguments.add(piece.arguments);
  }
}
