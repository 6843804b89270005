import type { Level } from '../../../ports/index.js';
import type { Attempt } from './attempt.js';

export interface TemplateFields {
  chat_template_kwargs?: { enable_thinking: boolean; reasoning_effort: Level };
}

/** The effort, as the variables that chat templates read: gpt-oss's has levels, and most others an on and an off. */
export function templateFields({ level, quirks, optional }: Attempt): TemplateFields {
  if (!level || !quirks.needsTemplateEffort) return {};
  const variables = { enable_thinking: level !== 'none', reasoning_effort: level };
  return { chat_template_kwargs: optional('chat_template_kwargs', variables) };
}
