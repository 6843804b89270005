import { isLeft, right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import type { ConfigDraft, ConfigEdit, Needs, Result } from '../../ports/index.js';
import { creditOf, editableLists, type EditableList, type ScoredConfig } from './agent-listing.js';
import { boardFor } from './ranking-board.js';

export interface Reranked {
  readonly draft: ConfigDraft;
  /** The lists that differ from the file's. */
  readonly edits: readonly ConfigEdit[];
}

type Scores = Omit<ScoredConfig, 'config'>;

const pathOf = ({ role, tier }: EditableList): string[] => ['tiers', role, tier];
const concerns = (edit: ConfigEdit, list: EditableList): boolean => edit.path.join() === pathOf(list).join();

/** Lets the user re-rank lists, and gives the outcome if they ask for it to be written. */
export async function rerankLists(
  { configEditor, prompts }: Needs<'configEditor' | 'prompts'>,
  opened: ConfigDraft,
  scores: Scores,
): Promise<Result<Reranked | undefined>> {
  async function rerank(current: Reranked, list: EditableList): Promise<Result<Reranked>> {
    const order = await prompts.rank(boardFor({ ...scores, ...list, config: current.draft.config }));
    if (isLeft(order)) return order;
    if (!order.right) return right(current);
    const edits = current.edits.filter((edit) => !concerns(edit, list));
    const inFile = opened.config.tiers[list.role]?.[list.tier]?.map(formatCandidate);
    if (JSON.stringify(order.right) !== JSON.stringify(inFile)) edits.push({ path: pathOf(list), value: order.right });
    // From the file's own text each time, so that a list which is put back has its old bytes.
    const draft = configEditor.edit(opened, edits);
    if (isLeft(draft)) prompts.say(draft.left.message);
    return right(isLeft(draft) ? current : { draft: draft.right, edits });
  }

  let current: Reranked = { draft: opened, edits: [] };
  let cursor = 0;
  for (;;) {
    const { draft, edits } = current;
    const lists = editableLists({ ...scores, config: draft.config }).map((list) =>
      edits.some((edit) => concerns(edit, list)) ? { ...list, notes: ['changed', ...list.notes] } : list,
    );
    const answer = await prompts.browse({ title: `Tiers of ${opened.path}`, lists, cursor, credit: creditOf(lists) });
    if (isLeft(answer)) return answer;
    cursor = answer.right.cursor;
    const list = lists[cursor];

    if (answer.right.action === 'write') return right(current);
    if (answer.right.action === 'quit') {
      const quits =
        edits.length === 0 ? right(true) : await prompts.confirm('Quit without writing your changes?', false);
      if (isLeft(quits)) return quits;
      if (quits.right) return right(undefined);
    } else if (list) {
      const next = await rerank(current, list);
      if (isLeft(next)) return next;
      current = next.right;
    }
  }
}
