// Reads a refusal's numbers beside the two that are known: the output cap that was sent, and the prompt's estimate.
import type { Attempt } from '../request/attempt.js';
import type { ErrorBody } from './error-body.js';
import { numbersIn, roundness } from './numbers.js';
import { NAMES_CAP, NAMES_PART, NAMES_TOKENS, NAMES_WINDOW, SAYS_OVERFLOW, SAYS_TIMEOUT } from './wording.js';

const SMALLEST_WINDOW = 2048;
/** How far an estimate may be from a model's count, as a factor. */
const ESTIMATE_ERROR = 1.5;

/** A prompt that does not fit a window, alone or with the output cap. */
export interface Sizes {
  readonly limit: number;
  readonly prompt: number;
  /** The gateway counted the prompt. Otherwise it may well be larger. */
  readonly isCounted: boolean;
}

interface Known {
  readonly cap: number;
  readonly estimate: number;
}

const isNear = (count: number, estimate: number): boolean =>
  count < estimate * ESTIMATE_ERROR && estimate < count * ESTIMATE_ERROR;

/** A total, its parts and a limit, with the cap among the parts. */
function fromSum(numbers: readonly number[], { cap, estimate }: Known): Sizes | undefined {
  const [total = 0, ...rest] = numbers;
  const prompt = total - cap;
  const sum = rest.reduce((a, b) => a + b, 0);
  const limit =
    rest.find((number) => sum - number === prompt) ??
    (rest.includes(prompt) ? (rest.find((number) => number !== prompt) ?? cap) : undefined);
  if (limit === undefined) return undefined;
  // vLLM stops counting one token past the limit.
  const isCounted = total > limit + 1;
  return { limit, prompt: isCounted ? prompt : Math.max(prompt, estimate), isCounted };
}

/** A limit and a size, in either order. The size may or may not take in the cap. */
function fromPair(larger: number, smaller: number, { cap, estimate }: Known, hasCap: boolean): Sizes {
  const lead = roundness(larger) - roundness(smaller);
  const isLargerLimit = lead > 0 || (lead === 0 && Math.abs(smaller - estimate) < Math.abs(larger - estimate));
  if (hasCap && isLargerLimit && smaller + cap > larger) return { limit: larger, prompt: smaller, isCounted: true };
  const isTotal = isNear(larger - cap, estimate) && estimate < larger - cap / 2;
  return { limit: smaller, prompt: isTotal ? larger - cap : larger, isCounted: true };
}

/** What a refusal's words add to its numbers. */
interface Hints {
  readonly saysTooLong: boolean;
  readonly namesWindow: boolean;
  readonly namesTokens: boolean;
  readonly namesCap: boolean;
  readonly namesPart: boolean;
}

const hintsIn = (words: string): Hints => ({
  saysTooLong: SAYS_OVERFLOW.test(words),
  namesWindow: NAMES_WINDOW.test(words),
  namesTokens: NAMES_TOKENS.test(words),
  namesCap: NAMES_CAP.test(words),
  namesPart: NAMES_PART.test(words) && !NAMES_WINDOW.test(words),
});

/** A limit alone is the window's if the request comes up to it. */
function fromLimit(limit: number, { cap, estimate }: Known, hints: Hints): Sizes | undefined {
  const { saysTooLong, namesWindow, namesTokens, namesCap, namesPart } = hints;
  const isSaid = saysTooLong || namesWindow;
  // One that is below the cap may be the cap's own, which is tried first.
  if (namesPart || (!isSaid && (namesCap || limit < cap))) return undefined;
  if (limit < SMALLEST_WINDOW || roundness(limit) < (isSaid || namesTokens ? 1 : 2)) return undefined;
  if (estimate * 1.2 + (isSaid || limit > cap ? cap : 0) > limit) return { limit, prompt: estimate, isCounted: false };
  return saysTooLong ? { limit, prompt: limit + 1, isCounted: false } : undefined;
}

/** Any two numbers make a pair, so the estimate or the words must bear them out. */
function isBorneOut({ limit, prompt }: Sizes, { cap, estimate }: Known, hints: Hints): boolean {
  const { saysTooLong, namesTokens, namesCap, namesPart } = hints;
  if (limit < SMALLEST_WINDOW) return saysTooLong && !namesPart;
  if (isNear(prompt, estimate)) return namesTokens || (!namesPart && (saysTooLong || roundness(limit) > 0));
  return !namesPart && (saysTooLong || (namesTokens && !(namesCap && prompt < cap && limit < cap)));
}

const isTimeout = (words: string): boolean => SAYS_TIMEOUT.test(words) && !/token|context.(length|window)/i.test(words);

/** The sizes in a refusal, if it is about the window. */
export function sizesIn(error: ErrorBody, { maxTokens: cap, promptTokens = 0, target }: Attempt): Sizes | undefined {
  const stated = numbersIn(error, target.modelId);
  if (stated.length === 0 || isTimeout(error.words)) return undefined;
  const [known, hints, hasCap] = [{ cap, estimate: promptTokens }, hintsIn(error.words), stated.includes(cap)];
  const numbers = stated.filter((number) => number !== cap);
  const [largest = cap, ...rest] = numbers;
  // The window may happen to be as large as the cap.
  if (rest.length === 0 && hasCap && largest > cap && roundness(largest) === 0) rest.push(cap);
  const [roundest] = rest.toSorted((a, b) => roundness(b) - roundness(a));
  if (roundest === undefined) return fromLimit(largest, known, hints);
  const summed = hasCap ? fromSum(numbers, known) : undefined;
  if (summed) return summed;
  const paired = fromPair(largest, roundest, known, hasCap);
  return isBorneOut(paired, known, hints) ? paired : undefined;
}

/** Whether its words alone call the whole prompt too long. */
export const saysOverflow = (words: string): boolean =>
  SAYS_OVERFLOW.test(words) && !isTimeout(words) && (NAMES_WINDOW.test(words) || !NAMES_PART.test(words));
