import type { Decision, MessagesRequest, RoleTiers, Tier, TierAnswer } from '../../ports/index.js';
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

export type JudgedTier = Pick<Decision, 'tier' | 'choice' | 'confidence' | 'fallback'>;

export function judge({ choice = '', confidence }: TierAnswer, lists: RoleTiers, minConfidence: number): JudgedTier {
  if (!isTier(choice) || !lists[choice] || confidence === undefined || !(confidence >= 0 && confidence <= 1))
    return { tier: fallbackTier(lists), fallback: 'invalid-answer' };
  if (confidence < minConfidence) return { tier: fallbackTier(lists), choice, confidence, fallback: 'low-confidence' };
  return { tier: choice, choice, confidence };
}
