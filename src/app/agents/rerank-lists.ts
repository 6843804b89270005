import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import type { ConfigDraft, ConfigEdit, Needs, Outcome, Result } from '../../ports/index.js';
import { WENT_BACK } from '../../ports/problem.js';
import { creditOf, editableLists, type EditableList, type ScoredConfig } from './agent-listing.js';
import { dropModels } from './drop-models.js';
import { boardFor } from './ranking-board.js';
import { trialResults, type SuggestedList } from './trial-results.js';
import { trialTable } from './trial-table.js';

export interface Reranked {
  readonly draft: ConfigDraft;
  /** The lists that differ from the file's, and the models that are dropped. */
  readonly edits: readonly ConfigEdit[];
}

type Scores = Omit<ScoredConfig, 'config'>;

type Order = Omit<SuggestedList, 'name'>;
type ListName = Pick<Order, 'role' | 'tier'>;

const pathOf = ({ role, tier }: ListName): string[] => ['tiers', role, tier];
const isAt = (edit: ConfigEdit, path: ConfigEdit['path']): boolean => edit.path.join() === path.join();
const concerns = (edit: ConfigEdit, list: ListName): boolean => isAt(edit, pathOf(list));

/** From the file's own text each time, so that a list which is put back has its old bytes. */
export function withOrders(
  { configEditor }: Needs<'configEditor'>,
  opened: ConfigDraft,
  orders: readonly Order[],
  earlier: readonly ConfigEdit[] = [],
): Result<Reranked> {
  const edits = earlier.filter((edit) => !orders.some((list) => concerns(edit, list)));
  for (const { order, ...list } of orders) {
    const inFile = opened.config.tiers[list.role]?.[list.tier]?.map(formatCandidate);
    if (JSON.stringify(order) !== JSON.stringify(inFile)) edits.push({ path: pathOf(list), value: [...order] });
  }
  const draft = configEditor.edit(opened, edits);
  return isLeft(draft) ? draft : right({ draft: draft.right, edits });
}

/** Lets the user re-rank lists and drop models, and gives the outcome if they ask for it to be written. */
export async function rerankLists(
  ports: Needs<'clock' | 'configEditor' | 'configFiles' | 'prompts'>,
  opened: ConfigDraft,
  scores: Scores,
  outcomes: readonly Outcome[],
): Promise<Result<Reranked | undefined>> {
  const { clock, prompts } = ports;

  function reorder(current: Reranked, orders: readonly Order[]): Reranked {
    const next = withOrders(ports, opened, orders, current.edits);
    if (isLeft(next)) prompts.say(next.left.message);
    return isLeft(next) ? current : next.right;
  }

  async function rerank(current: Reranked, list: EditableList): Promise<Result<Reranked>> {
    const order = await prompts.rank(boardFor({ ...scores, ...list, config: current.draft.config }));
    if (isLeft(order)) return order;
    return right(order.right ? reorder(current, [{ ...list, order: order.right }]) : current);
  }

  async function drop(current: Reranked): Promise<Result<Reranked>> {
    const choices = [...current.draft.config.models.values()].map(({ key, native, harness }) => ({
      value: key,
      label: key,
      detail: native ? `${native.gateway}/${native.id}` : harness && `${harness.name}/${harness.id}`,
    }));
    const keys = await prompts.asSteps().pickMany('Which models should leave the config and its tiers?', choices);
    if (isLeft(keys)) return keys.left === WENT_BACK ? right(current) : keys;
    const machine = await ports.configFiles.machine();
    const claude = isRight(machine) ? machine.right.config.claude : undefined;
    const dropped = dropModels(ports, current.draft, keys.right, claude);
    if (isLeft(dropped)) {
      prompts.say(dropped.left.message);
      return right(current);
    }
    const { draft, edits, notes } = dropped.right;
    for (const note of notes) prompts.say(note);
    const earlier = current.edits.filter(({ path }) => !edits.some((edit) => isAt(edit, path)));
    return right({ draft, edits: [...earlier, ...edits] });
  }

  let current: Reranked = { draft: opened, edits: [] };
  let cursor = 0;
  for (;;) {
    const { draft, edits } = current;
    const trials = trialResults(draft.config, outcomes);
    const suggestions = trials?.suggestions ?? [];
    const lists = editableLists({ ...scores, config: draft.config }).map((list) => ({
      ...list,
      notes: [
        ...(edits.some((edit) => concerns(edit, list)) ? ['changed'] : []),
        ...(suggestions.some(({ name }) => name === list.name) ? ['trials suggest another order'] : []),
        ...list.notes,
      ],
    }));
    const answer = await prompts.browse({
      ...{ title: `Tiers of ${opened.path}`, lists, cursor, credit: creditOf(lists) },
      trials: trials && { table: trialTable(trials, clock.now()), canAdopt: suggestions.length > 0 },
    });
    if (isLeft(answer)) return answer;
    cursor = answer.right.cursor;
    const list = lists[cursor];

    if (answer.right.action === 'write') return right(current);
    if (answer.right.action === 'adopt') current = reorder(current, suggestions);
    else if (answer.right.action === 'quit') {
      const quits =
        edits.length === 0 ? right(true) : await prompts.confirm('Quit without writing your changes?', false);
      if (isLeft(quits)) return quits;
      if (quits.right) return right(undefined);
    } else if (list) {
      const next = await (answer.right.action === 'drop' ? drop(current) : rerank(current, list));
      if (isLeft(next)) return next;
      current = next.right;
    }
  }
}
