import { parseJson } from '../../system/outside-data.js';
import { malformed } from '../failure/errors.js';
import { LIMITS } from '../reply/limits.js';
import { argumentsText, type WireCall } from '../reply/writer.js';
import type { CallPiece } from './chunk.js';

interface Call {
  index?: number | null;
  id: string;
  name: string;
  arguments: string;
  /** The arguments so far end in a brace, so they may be whole. */
  mayBeWhole: boolean;
  extra?: unknown;
}

const isWhole = (call: Call): boolean => call.mayBeWhole && parseJson(call.arguments) !== undefined;

/** Puts calls together from their fragments, whatever a gateway does with indexes and ids. */
export class CallCollector {
  readonly #calls: Call[] = [];

  /** Returns how many characters were new. */
  add({ index, id: rawId, function: called, extra_content }: CallPiece): number {
    const text = argumentsText(called?.arguments ?? '');
    const piece: Call = {
      index,
      id: String(rawId ?? '').trim(),
      name: called?.name ?? '',
      arguments: text,
      mayBeWhole: text.trimEnd().endsWith('}'),
      extra: extra_content,
    };
    if (!piece.id && !piece.name && !text && !extra_content) return 0;
    const call = this.#continuedBy(piece);
    if (!call) return this.#start(piece);
    if (text.trimStart().startsWith('{') && isWhole(call)) return this.#addSecondObject(call, piece);
    const nameLength = call.name ? 0 : piece.name.length;
    call.id ||= piece.id;
    call.name ||= piece.name;
    call.extra ??= piece.extra;
    call.arguments += text;
    if (text.trim()) call.mayBeWhole = piece.mayBeWhole;
    return nameLength + text.length;
  }

  all(): WireCall[] {
    return this.#calls.map(({ id, name, arguments: text, extra }) => ({
      id,
      name,
      arguments: text,
      state: extra ? JSON.stringify({ callExtra: extra }) : undefined,
    }));
  }

  #continuedBy({ index, id, name }: Call): Call | undefined {
    const atIndex = (call: Call): boolean => index == null || call.index === index;
    const sameId = id ? this.#calls.findLast((call) => call.id === id && (!name || atIndex(call))) : undefined;
    const call = sameId ?? this.#calls.findLast(atIndex) ?? (id || name ? undefined : this.#calls.at(-1));
    if (!call || (name && call.name && name !== call.name)) return undefined;
    // A new id is a new call, except from the gateways that put a fresh one on every fragment.
    const hasNewId = id && call.id && !sameId;
    return hasNewId && (name || isWhole(call)) ? undefined : call;
  }

  #addSecondObject(call: Call, piece: Call): number {
    const isSameCall = piece.id ? piece.id === call.id : !piece.name;
    // Some gateways open a call with `{}` for arguments that are still to come, or repeat it whole at its end.
    if (isSameCall && call.arguments === '{}')
      Object.assign(call, { arguments: piece.arguments, mayBeWhole: piece.mayBeWhole });
    else if (piece.id && isSameCall && piece.arguments === call.arguments) return 0;
    else this.#start({ ...piece, name: piece.name || call.name });
    return piece.arguments.length;
  }

  #start(call: Call): number {
    if (this.#calls.push(call) > LIMITS.calls) throw malformed(`the reply has more than ${LIMITS.calls} calls`);
    return call.name.length + call.arguments.length;
  }
}
