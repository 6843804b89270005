import { createPrompt, isEnterKey, useKeypress, useMemo, usePagination, useState } from '@inquirer/core';
import { TRIAL_FIGURE_COLUMNS } from '../../app/agents/trial-table.js';
import { candidateTable } from '../../app/wording/candidates.js';
import { ORDERS_STAND, TRIALS_TITLE } from '../../app/wording/trials.js';
import type { Overview, OverviewAnswer } from '../../ports/index.js';
import {
  clip,
  cursorAfter,
  fittedLines,
  HIDE_CURSOR,
  hintLines,
  oneLine,
  pageHeight,
  paint,
  pointedAt,
  screenWidth,
  useRedrawOnResize,
  wrap,
} from './screen.js';

const HINTS = ['↑↓ choose a list', 'enter re-rank', 'd drop models', 'w write', 'q quit'];
const ADOPT_HINT = "t adopt the trials' order";
const INDENT = '    ';
const LISTS_IN_A_PAGE = 3;

const ACTIONS = new Map<string, OverviewAnswer['action']>([
  ['right', 'rank'],
  ['t', 'adopt'],
  ['d', 'drop'],
  ['w', 'write'],
  ['q', 'quit'],
  ['escape', 'quit'],
]);

function layOut({ lists }: Overview) {
  const { rows, alignRight } = candidateTable(lists, { isNarrow: true });
  const lines = fittedLines(rows, INDENT.length, { alignRight }).map((line) => INDENT + line);
  return lists.map(({ name, notes, candidates }) => ({ name, notes, lines: lines.splice(0, candidates.length) }));
}

/** At most a quarter of the screen goes to results, so that the lists keep their room. */
function trialLines({ trials }: Overview): string[] {
  if (!trials) return [];
  const [heading = '', ...rows] = fittedLines(trials.table, 2, { indent: 2, alignRight: TRIAL_FIGURE_COLUMNS });
  const room = Math.max(2, Math.floor(pageHeight(0) / 4));
  const shown = rows.length > room ? rows.slice(0, room - 1) : rows;
  const more = shown.length < rows.length ? `  and ${rows.length - shown.length} more in \`sonata agents --list\`` : '';
  const notes = [more, trials.canAdopt ? '' : ORDERS_STAND].filter(Boolean).map((note) => paint('dim', note));
  return [paint('bold', TRIALS_TITLE), paint('dim', heading), ...shown, ...notes];
}

export const browseLists = createPrompt<OverviewAnswer, Overview>((overview, done) => {
  const lists = useMemo(() => layOut(overview), [screenWidth()]);
  const [cursor, setCursor] = useState(overview.cursor);
  useRedrawOnResize();
  const canAdopt = overview.trials?.canAdopt ?? false;
  const hints = hintLines(canAdopt ? HINTS.toSpliced(2, 0, ADOPT_HINT) : HINTS);
  const footer = [...trialLines(overview), ...hints, ...wrap(overview.credit ?? '').map((line) => paint('dim', line))];
  const pageSize = pageHeight(2 + footer.length);

  useKeypress((key, readline) => {
    readline.clearLine(0);
    const action = isEnterKey(key) ? 'rank' : ACTIONS.get(key.name);
    if (action && !key.ctrl && (action !== 'adopt' || canAdopt)) done({ action, cursor });
    else setCursor(cursorAfter(key, cursor, lists.length, LISTS_IN_A_PAGE) ?? cursor);
  });

  // With the cursor's list kept to half a page, there is always room to show that others follow.
  const mostRows = Math.max(1, Math.floor(pageSize / 2) - 2);
  const page = usePagination({
    items: lists,
    active: cursor,
    pageSize,
    loop: false,
    renderItem({ item: { name, notes, lines }, isActive }) {
      const hidden = lines.length > mostRows + 1 ? lines.length - mostRows : 0;
      return [
        [pointedAt(paint('bold', name), isActive), ...notes.map((note) => paint('yellow', oneLine(note)))].join('  '),
        ...lines.slice(0, lines.length - hidden),
        ...(hidden > 0 ? [paint('dim', `${INDENT}and ${hidden} more`)] : []),
      ].join('\n');
    },
  });
  const place = `  list ${cursor + 1} of ${lists.length}`;
  const title = paint('bold', clip(oneLine(overview.title), screenWidth() - place.length)) + paint('dim', place);
  return [title, page, '', ...footer].join('\n') + HIDE_CURSOR;
});
