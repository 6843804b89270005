import { map, right } from 'fp-ts/lib/Either.js';
import { dropModels, type Dropped } from '../../agents/drop-models.js';
import { draftOf, withDraft, withNotes, type Step } from '../plan.js';

/** Comes after the models, tiers and takeovers are chosen: they may replace what it drops, and cannot bring it back. */
export const dropGivenModels: Step = (plan, session) => {
  const { drop = [] } = session.request;
  if (drop.length === 0) return right(plan);
  const dropped = dropModels(session, draftOf(plan), drop, plan.drafts.machine.config.claude);
  return map(({ draft, notes }: Dropped) => withNotes(withDraft(plan, draft), ...notes))(dropped);
};
