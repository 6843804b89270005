import * as t from 'io-ts';
import type { CompletionUsage } from 'openai/resources/completions';
import type { Usage } from '../../../ports/index.js';
import { Count } from '../reply/charges.js';
import { openAiUsage } from '../reply/openai-usage.js';
import type { Admitting } from '../reply/shape.js';

const ChatUsage = t.partial({
  prompt_tokens: Count,
  completion_tokens: Count,
  prompt_tokens_details: t.unknown,
  completion_tokens_details: t.unknown,
});

export function readUsage(reported: unknown): Usage | undefined {
  if (!ChatUsage.is(reported)) return undefined;
  const usage: Admitting<t.TypeOf<typeof ChatUsage>, CompletionUsage> = reported;
  const { prompt_tokens: prompt, completion_tokens: output } = usage;
  if (prompt == null || output == null) return undefined;
  return openAiUsage(usage, {
    prompt,
    output,
    promptDetails: usage.prompt_tokens_details,
    outputDetails: usage.completion_tokens_details,
  });
}
