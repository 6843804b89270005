import type { Tier, TierQuestion } from '../../ports/index.js';

const INSTRUCTIONS =
  'A coding agent in the given role will be handed this task. Choose the cheapest tier of model that will finish it ' +
  'well on the first try. Judge how much it must work out for itself, not how long the task is.';

const CRITERIA: Readonly<Record<Tier, string>> = {
  simple: 'The task says exactly what to do and where. It can be carried out without a question or any investigation.',
  normal: 'The goal is clear, but the agent must read the code to find out how to reach it.',
  complex: 'It takes a design decision, a diagnosis with no known cause, or settling a goal that is unclear.',
};

/** The body of a System One request with the one question `tier`. */
export const questionBody = ({ model, role, task, tiers }: TierQuestion): object => ({
  model,
  state: { role, task },
  questions: {
    tier: {
      type: 'choice',
      instructions: INSTRUCTIONS,
      criteria: Object.fromEntries(tiers.map((tier) => [tier, CRITERIA[tier]])),
    },
  },
});
