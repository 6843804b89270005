import { map, right } from 'fp-ts/lib/Either.js';
import { withoutEffort } from '../../../domain/config/effort.js';
import { fail } from '../../../ports/problem.js';
import { dropModels, type Dropped } from '../../agents/drop-models.js';
import { draftOf, withDraft, withNotes, type Step } from '../plan.js';

/** Comes after the models, tiers and takeovers are chosen: they may replace what it drops, and cannot bring it back. */
export const dropGivenModels: Step = (plan, session) => {
  const { drop = [], rankings = {} } = session.request;
  if (drop.length === 0) return right(plan);
  for (const [tier, list] of Object.entries<readonly string[] | undefined>(rankings)) {
    const key = drop.find((each) => list?.some((text) => withoutEffort(text.trim()) === each));
    if (key !== undefined)
      return fail('bad-input', `--${tier} ranks ${key}, which --drop removes. Leave it out of one.`);
  }
  const dropped = dropModels(session, draftOf(plan), drop, plan.drafts.machine.config.claude);
  return map(({ draft, notes }: Dropped) => withNotes(withDraft(plan, draft), ...notes))(dropped);
};
