import type { Decision, FallbackReason, MessagesRequest, RoleTiers, Tier, TierAnswer } from '../../ports/index.js';
import { isTier } from '../config/tiers.js';

const LONGEST_TASK = 8000;
const REMINDER = { open: '<system-reminder>', close: '</system-reminder>' };

function withoutReminders(text: string): string {
  const [before = '', ...rest] = text.split(REMINDER.open);
  // A reminder holds CLAUDE.md and more, so one that never closes is dropped to the end.
  return before + rest.map((part) => part.split(REMINDER.close).slice(1).at(-1) ?? '').join('');
}

/** Claude Code puts each in a block of its own before the task. The text inside may hold the same tags. */
const isReminder = (text: string): boolean => text.startsWith(REMINDER.open) && text.trimEnd().endsWith(REMINDER.close);

/** The first user message, without what Claude Code adds to it. This is all that the classifier sees. */
export function taskIn({ messages }: Pick<MessagesRequest, 'messages'>): string {
  const content = messages.find(({ role }) => role === 'user')?.content ?? '';
  const texts =
    typeof content === 'string' ? [content] : content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const brief = texts.filter((text, at) => at === texts.length - 1 || !isReminder(text));
  return brief.map(withoutReminders).join('\n').trim().slice(0, LONGEST_TASK).toWellFormed();
}

export const fallbackTier = (lists: RoleTiers): Tier => (lists.normal ? 'normal' : 'complex');

export type Verdict = Pick<Decision, 'tier' | 'choice' | 'confidence' | 'fallback'>;

export function judge({ choice = '', confidence }: TierAnswer, lists: RoleTiers, minConfidence: number): Verdict {
  if (!isTier(choice) || !lists[choice] || confidence === undefined || !(confidence >= 0 && confidence <= 1))
    return { tier: fallbackTier(lists), fallback: 'invalid-answer' };
  if (confidence < minConfidence) return { tier: fallbackTier(lists), choice, confidence, fallback: 'low-confidence' };
  return { tier: choice, choice, confidence };
}

const REASONS: Readonly<Record<FallbackReason, string>> = {
  'no-key': "the classifier's key is missing",
  untrusted: "the classifier's host is not trusted",
  'empty-task': 'the task was empty',
  timeout: 'no answer came in time',
  unreachable: 'the classifier could not be reached',
  refused: 'the classifier refused the request',
  'invalid-answer': 'the answer was not one of its tiers',
  'low-confidence': 'confidence was too low',
};

export const describeFallback = (reason: FallbackReason): string => REASONS[reason];
