import type { CallFailure } from '../../../ports/index.js';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

export const OVERFLOW_WORDING = anyOf(
  /prompt (is )?too long|input is too long|exceed context limit/, // Anthropic, z.ai, Bedrock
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
);

const SIZES = [
  /(?<tokens>\d+) tokens > (?<limit>\d+)/,
  /(?<tokens>\d+) \+ \d+ > (?<limit>\d+)/,
  /maximum (?:context|prompt) length is (?<limit>\d+).{0,60}?(?:requested|resulted in|contains|has) (?:about )?(?<tokens>\d+) (?:input )?tokens/,
  /maximum context length is (?<limit>\d+).{0,120}?contains (?:at least )?(?<tokens>\d+) input tokens/,
  /limit of (?<limit>\d+) tokens.{0,40}?resulted in (?<tokens>\d+)/,
  /contains (?<tokens>\d+) tokens.{0,80}?model with (?<limit>\d+)/,
  /token limit: (?<limit>\d+) \(requested: (?<tokens>\d+)/,
  /(?:count|request|input) (?:of |\()(?<tokens>\d+)\D{1,80}(?<limit>\d+)/,
];

/** The prompt's share, where a message counts the output cap into the request. */
const OUTPUT_SHARE = /(\d+) in the (?:completion|output)/;

export const withoutSeparators = (message: string): string => message.replace(/(?<=\d),(?=\d{3}\b)/g, '');

/** The size of the prompt alone, and of the window. */
export function overflowSizes(message: string): CallFailure['overflow'] {
  const text = withoutSeparators(message);
  const sizes = SIZES.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  if (!sizes) return undefined;
  return { tokens: Number(sizes.tokens) - Number(OUTPUT_SHARE.exec(text)?.[1] ?? 0), limit: Number(sizes.limit) };
}
