// The steps of the ladder that treat a model as one with more quirks.
import { LOW_TO_HIGH, type Quirks } from '../../../domain/known/quirks.js';
import type { Adjustments, Step } from '../../../ports/index.js';

const REASONING_FIELDS = ['reasoning', 'reasoning_content', 'reasoning_details'];

const CHANGES: Partial<Record<Step, (quirks: Quirks) => Partial<Quirks>>> = {
  'cache-markers': () => ({ refuses: ['cache_control'] }),
  'rare-levels': ({ levels }) => ({ levels: LOW_TO_HIGH.filter((level) => levels?.includes(level) ?? true) }),
  effort: () => ({
    levels: [],
    refuses: ['thinking', 'clear_thinking', 'context_management', 'thinkingConfig', 'summary'],
  }),
  'past-reasoning': () => ({ needsReasoning: false }),
  'cap-field': ({ capField }) => ({ capField: capField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens' }),
  'developer-role': () => ({ takesDeveloperRole: false }),
  'role-order': () => ({ alternatesRoles: true, endsWithUser: true }),
  pdfs: () => ({ readsPdfs: false }),
};

/** These have steps of their own, since a request loses more with them. */
const OF_OTHER_STEPS = new Set([
  ...REASONING_FIELDS,
  'cache_control',
  'thinking',
  'response_format',
  'output_config',
  'tool_choice',
  'max_output_tokens',
]);

/** Whether the step `optional-fields` leaves this one out. */
export const isMinorField = (field: string): boolean => !OF_OTHER_STEPS.has(field);

export const withSteps = (own: Quirks, { steps = [] }: Adjustments): Quirks =>
  steps.reduce((quirks, step) => {
    const change = CHANGES[step]?.(quirks);
    return { ...quirks, ...change, refuses: [...quirks.refuses, ...(change?.refuses ?? [])] };
  }, own);
