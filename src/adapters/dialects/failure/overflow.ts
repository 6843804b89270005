import type { CallFailure } from '../../../ports/index.js';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

export const OVERFLOW_WORDING = anyOf(
  /prompt (is )?too long|prompt exceeds max length|input is too long|exceed context limit/, // Anthropic, z.ai, Bedrock
  /context_length_exceeded|exceeds the context window/, // OpenAI
  /maximum context length/, // DeepSeek, OpenRouter, vLLM
  /reduce the length of the messages/, // Groq
  /too large for model with/, // Mistral
  /exceeded model token limit/, // Kimi
  /input token count.{0,40}exceeds the maximum/, // Gemini
  /token count of \d+ exceeds the limit of/, // Copilot
  /maximum prompt length/, // xAI
  /context window exceeds limit/, // MiniMax
  /range of input length/, // Qwen
  /exceeds the available context size|longer than the model's context length/, // llama.cpp, Together
  /is greater than the context length/, // LM Studio
  /tokens \+ `max_new_tokens` must be <=/, // Text Generation Inference
);

const SIZES = [
  /(?<tokens>\d+) tokens > (?<limit>\d+)/,
  /(?<tokens>\d+) \+ \d+ > (?<limit>\d+)/,
  /maximum (?:context|prompt) length is (?<limit>\d+).{0,60}?(?:requested|resulted in|contains|has) (?:about )?(?<tokens>\d+) (?:input )?tokens/,
  /maximum context length is (?<limit>\d+).{0,120}?contains (?:at least )?(?<tokens>\d+) input tokens/,
  /limit of (?<limit>\d+) tokens.{0,40}?resulted in (?<tokens>\d+)/,
  /contains (?<tokens>\d+) tokens.{0,80}?model with (?<limit>\d+)/,
  /token limit: (?<limit>\d+) \(requested: (?<tokens>\d+)/,
  /must be <= (?<limit>\d+)\. Given: (?<tokens>\d+) `inputs`/,
  /(?:count|request|input) (?:of |\()(?<tokens>\d+)\D{1,80}(?<limit>\d+)/,
];

const OUTPUT_SHARE = /(\d+) in the (?:completion|output)/;
const ADDED_CAP = /(?:\d \+|`inputs` tokens and) (\d+) (?:> |`max_new_tokens`)/;

export const withoutSeparators = (message: string): string => message.replace(/(?<=\d),(?=\d{3}\b)/g, '');

interface Sizes {
  readonly prompt: number;
  /** With the output cap, where the message counts that in. */
  readonly total: number;
  readonly limit: number;
}

export function sizesIn(message: string): Sizes | undefined {
  const text = withoutSeparators(message);
  const sizes = SIZES.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  if (!sizes) return undefined;
  const tokens = Number(sizes.tokens);
  return {
    prompt: tokens - Number(OUTPUT_SHARE.exec(text)?.[1] ?? 0),
    total: tokens + Number(ADDED_CAP.exec(text)?.[1] ?? 0),
    limit: Number(sizes.limit),
  };
}

/** The size that did not fit: the prompt's own, unless it took the output cap to pass the limit. */
export function overflowIn(message: string): CallFailure['overflow'] {
  const { prompt = 0, total = 0, limit = 0 } = sizesIn(message) ?? {};
  return total > limit ? { tokens: prompt > limit ? prompt : total, limit } : undefined;
}
