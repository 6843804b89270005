import { NO_USAGE, promptTokens } from '../../domain/money/pricing.js';
import { tokensInText } from '../../domain/routing/request-size.js';
import type { HarnessEvent, Usage } from '../../ports/index.js';

/** A harness's own instructions and tools, which come to between 2,000 and 8,000 tokens. */
const HARNESS_TOKENS = 5000;
/** A few words and a tool call. */
const FIRST_REPLY_TOKENS = 300;

/** The model calls that a harness has begun and not accounted for. */
export interface OpenCalls {
  readonly count: number;
  /** Of what the model has been seen to write in them. */
  readonly characters: number;
  readonly lastCounted?: Usage;
}

export const NO_OPEN_CALLS: OpenCalls = { count: 0, characters: 0 };

/** A harness that has been stopped may announce a call, but does not make it. */
export function openCallsAfter(open: OpenCalls, event: HarnessEvent, isStopped: boolean): OpenCalls {
  if (event.type === 'usage') return { count: Math.max(0, open.count - 1), characters: 0, lastCounted: event.usage };
  if (event.type === 'calling') return { ...open, count: isStopped ? Math.min(open.count, event.calls) : event.calls };
  return 'text' in event && open.count > 0 ? { ...open, characters: open.characters + event.text.length } : open;
}

/** A prompt repeats the last one and its reply, and is read from the cache if the provider has shown that it has one. */
function nextPrompt(last: Usage): Usage {
  const cacheRead = last.cacheRead + last.cacheWrite > 0 ? promptTokens(last) : 0;
  return { ...NO_USAGE, cacheRead, input: promptTokens(last) - cacheRead + last.output };
}

/** An estimate for each open call. `prompt` is what the harness was given. */
export function estimatesOf({ count, characters, lastCounted }: OpenCalls, prompt: string): Usage[] {
  const sent = lastCounted
    ? nextPrompt(lastCounted)
    : { ...NO_USAGE, input: HARNESS_TOKENS + tokensInText(prompt.length) };
  return Array.from({ length: count }, () => ({ ...sent, output: tokensInText(characters / count) }));
}

/** The same for calls that nobody saw the end of. Each reply is taken to be as long as the last one, at least. */
export const likelyEstimatesOf = (open: OpenCalls, prompt: string): Usage[] =>
  estimatesOf(open, prompt).map((usage) => ({
    ...usage,
    output: Math.max(usage.output, open.lastCounted?.output ?? FIRST_REPLY_TOKENS),
  }));
