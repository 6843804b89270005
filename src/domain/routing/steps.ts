// The steps of the ladder: the ways in which a request can be made plainer.
import type { Adjustments, Counted, FormStep, Step } from '../../ports/index.js';

const FORMS: Readonly<Record<FormStep, string>> = {
  'cache-markers': 'no cache markers',
  'rare-levels': 'effort only from low to high',
  effort: 'no effort or thinking fields',
  'past-reasoning': 'no earlier reasoning',
  'optional-fields': 'no optional fields',
  'cap-field': 'the output cap under its other name',
  'reply-schema': "the reply's schema in words",
  'forced-choice': 'no forced tool choice',
  'developer-role': 'no developer role',
  'system-role': 'the system prompt as user text',
  'null-content': 'no null content',
  'role-order': 'roles in strict turns',
  'schema-keywords': 'plain tool schemas',
  pdfs: 'no PDFs',
};

const LIMIT = /^(images|tools|cap):(\d+)$/;

const isForm = (step: string): step is FormStep => Object.hasOwn(FORMS, step);

export const isStep = (value: unknown): value is Step =>
  typeof value === 'string' && (isForm(value) || LIMIT.test(value));

export const takes = ({ steps }: Adjustments, step: Step): boolean => steps?.includes(step) ?? false;

/** The most images, tools or output tokens that the steps allow. */
export function limitOn(counted: Counted, { steps }: Adjustments): number {
  let most = Infinity;
  for (const step of steps ?? [])
    if (step.startsWith(`${counted}:`)) most = Math.min(most, Number(step.slice(counted.length + 1)));
  return most;
}

export const dropsImages = (step: Step): boolean => step.startsWith('images:');

/** Whether the model gets less to work with, and not only the same in another form. */
export const losesContent = (step: Step): boolean => step === 'pdfs' || !isForm(step);

/** A few words on what is sent. */
export function describeStep(step: Step): string {
  if (isForm(step)) return FORMS[step];
  const [, counted, most] = LIMIT.exec(step) ?? [];
  if (counted === 'cap') return `at most ${most} output tokens`;
  if (counted === 'tools') return `at most ${most} tools`;
  return most === '0' ? 'no images' : `only the newest ${most === '1' ? 'image' : `${most} images`}`;
}
