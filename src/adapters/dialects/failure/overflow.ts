// Reads a refusal's numbers beside the two that are known: the output cap that was sent, and the prompt's estimate.
import type { Attempt } from '../request/attempt.js';
import type { ErrorBody } from './error-body.js';
import { numbersIn, roundness } from './numbers.js';
import { NAMES_CAP, NAMES_PART, NAMES_TOKENS, NAMES_WINDOW, SAYS_OVERFLOW } from './wording.js';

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

function fromSeveral(numbers: readonly number[], known: Known, hasCap: boolean): Sizes | undefined {
  const [largest = 0, ...rest] = numbers;
  const [roundest = 0] = rest.toSorted((a, b) => roundness(b) - roundness(a));
  return (hasCap ? fromSum(numbers, known) : undefined) ?? fromPair(largest, roundest, known, hasCap);
}

/** A limit alone is the window's if the request comes up to it. */
function fromLimit(limit: number, { cap, estimate }: Known, words: string): Sizes | undefined {
  const [isSaid, namesTokens] = [SAYS_OVERFLOW.test(words), NAMES_TOKENS.test(words)];
  const isAboutCap = NAMES_CAP.test(words) && !NAMES_WINDOW.test(words) && !isSaid;
  const isAboutWindow = isSaid || NAMES_WINDOW.test(words) || limit > cap;
  const isReached = estimate * 1.2 + (isAboutWindow ? cap : 0) > limit;
  if (isAboutCap || limit < SMALLEST_WINDOW || roundness(limit) < (isSaid || namesTokens ? 1 : 2)) return undefined;
  if (isReached) return { limit, prompt: estimate, isCounted: false };
  return isSaid ? { limit, prompt: limit + 1, isCounted: false } : undefined;
}

/** The sizes in a refusal, if it is about the window. */
export function sizesIn(error: ErrorBody, { maxTokens: cap, promptTokens = 0, target }: Attempt): Sizes | undefined {
  const { words } = error;
  const known = { cap, estimate: promptTokens };
  const isSaid = SAYS_OVERFLOW.test(words);
  const stated = numbersIn(error, target.modelId);
  const numbers = stated.filter((number) => number !== cap);
  const [largest = cap, second] = numbers;
  if (stated.length === 0) return undefined;
  const isAboutPart = NAMES_PART.test(words) && !NAMES_WINDOW.test(words);
  if (second === undefined) {
    // The window may happen to be as large as the cap.
    const isLimitCap = largest > cap && stated.includes(cap) && roundness(largest) === 0;
    if (!isLimitCap) return isAboutPart ? undefined : fromLimit(largest, known, words);
  }
  const sizes =
    second === undefined ? fromPair(largest, cap, known, false) : fromSeveral(numbers, known, stated.includes(cap));
  if (!sizes) return undefined;
  if (isNear(sizes.prompt, promptTokens) && sizes.limit >= SMALLEST_WINDOW)
    return isAboutPart && !NAMES_TOKENS.test(words) ? undefined : sizes;
  if (isAboutPart) return undefined;
  const isAboutTokens = NAMES_TOKENS.test(words) && !(NAMES_CAP.test(words) && largest < cap);
  return isSaid || (isAboutTokens && sizes.limit >= SMALLEST_WINDOW) ? sizes : undefined;
}

/** Whether its words alone call the whole prompt too long. */
export const saysOverflow = (words: string): boolean =>
  SAYS_OVERFLOW.test(words) && (NAMES_WINDOW.test(words) || !NAMES_PART.test(words));
