import { RecentMap } from '../../domain/routing/recent-map.js';
import type { Clock } from '../../ports/index.js';
import { FRESH_MS } from './api.js';
import type { Question } from './question.js';

/** A `Result` as JSON, which the router passes on unread. */
export type Ask = (question: Question) => Promise<string>;

/** A slow report is kept this many times as long as it took, so that a large ledger never keeps a core busy. */
const KEPT_RATIO = 5;

/** Asks one question at a time, and shares a reading among all who want it while it is under way or fresh. */
export function sharingAnswers(ask: Ask, clock: Clock): Ask {
  const kept = new RecentMap<string, { readonly answer: Promise<string>; readonly until: number }>(32);
  let queue: Promise<unknown> = Promise.resolve();
  return (question) => {
    const key = JSON.stringify(question);
    const standing = kept.get(key);
    if (standing && clock.now() < standing.until) return standing.answer;
    const answer = queue.then(async () => {
      const askedAt = clock.now();
      const text = await ask(question);
      kept.set(key, {
        answer,
        until: askedAt + Math.max(FRESH_MS[question.report], KEPT_RATIO * (clock.now() - askedAt)),
      });
      return text;
    });
    kept.set(key, { answer, until: Infinity });
    queue = answer.catch(() => kept.delete(key));
    return answer;
  };
}
