// A refusal that a lower output cap gets past.
import type { FailureKind } from '../../../ports/index.js';
import type { Attempt } from '../request/attempt.js';
import type { ErrorBody } from './error-body.js';
import { numbersIn, roundness } from './numbers.js';
import type { Sizes } from './overflow.js';
import { NAMES_CAP, NAMES_PART, NAMES_TOKENS } from './wording.js';

/** With less room than this for its reply, a conversation is better compacted or served by another model. */
const SMALLEST_USEFUL_CAP = 1024;

export interface LowerCap {
  readonly maxOutputTokens: number;
  /** It follows from this prompt's size or today's credit, and is no limit of the model's. */
  readonly holdsOnce: boolean;
}

const once = (room: number, { maxTokens }: Attempt): LowerCap | undefined =>
  room >= SMALLEST_USEFUL_CAP && room < maxTokens ? { maxOutputTokens: room, holdsOnce: true } : undefined;

/** What the prompt leaves of the window. Half of it is kept back while the prompt's size is a guess. */
export function capInWindow({ limit, prompt, isCounted }: Sizes, attempt: Attempt): LowerCap | undefined {
  return once(isCounted ? limit - prompt : Math.floor(Math.min(limit - prompt, attempt.maxTokens) / 2), attempt);
}

function modelsLimit(numbers: readonly number[], { words }: ErrorBody, { maxTokens }: Attempt): LowerCap | undefined {
  const stated = numbers.find((number) => number < maxTokens);
  if (stated === undefined) return undefined;
  const isNamed = NAMES_CAP.test(words) || numbers.includes(maxTokens);
  const mayBeMeant = numbers.length === 1 && stated >= 4000 && roundness(stated) > 0 && !NAMES_PART.test(words);
  // A range that leaves out its end, as Gemini's does, ends one past a round number.
  const maxOutputTokens = stated % 1024 === 1 ? stated - 1 : stated;
  return isNamed || mayBeMeant ? { maxOutputTokens, holdsOnce: false } : undefined;
}

/** The cap that the model, the key's credit or its tokens per minute allow, by a refusal's numbers. */
export function capAllowed(kind: FailureKind, error: ErrorBody, attempt: Attempt): LowerCap | undefined {
  const { maxTokens, promptTokens = 0, target } = attempt;
  const numbers = numbersIn(error, target.modelId);
  const [first = 0, second = 0, third] = numbers;
  if (kind === 'bad-request') return modelsLimit(numbers, error, attempt);
  if (third !== undefined) return undefined;
  if (kind === 'rate-limit') {
    // The cap counts against tokens per minute, so a request may ask for more than a whole minute allows.
    const isRequest = first >= maxTokens && first <= maxTokens + Math.max(2 * promptTokens, maxTokens / 10);
    return isRequest && second > 0 ? once(maxTokens - (first - second), attempt) : undefined;
  }
  if (kind !== 'no-credit' && kind !== 'quota' && kind !== 'bad-key') return undefined;
  if (first === maxTokens) return once(second, attempt);
  return kind === 'no-credit' && second === 0 && NAMES_TOKENS.test(error.words) ? once(first, attempt) : undefined;
}
