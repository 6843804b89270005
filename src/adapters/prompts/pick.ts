import {
  createPrompt,
  isEnterKey,
  isSpaceKey,
  useKeypress,
  useMemo,
  usePagination,
  usePrefix,
  useState,
} from '@inquirer/core';
import select from '@inquirer/select';
import type { Choice } from '../../ports/index.js';
import {
  cursorAfter,
  fittedLines,
  hintLines,
  oneLine,
  pageHeight,
  paint,
  pointedAt,
  screenWidth,
  summaryOf,
  useRedrawOnResize,
} from './screen.js';

interface Question<Value, Initial> {
  readonly message: string;
  readonly choices: readonly Choice<Value>[];
  readonly initial: Initial;
  /** Called on Esc, once there is no filter for it to clear. */
  readonly goBack?: () => void;
}

type Streams = Parameters<typeof select>[1];

const LONGEST_PAGE = 15;
const HINTS = ['type to filter', '↑↓ move', 'space pick', 'ctrl-a all shown', 'enter confirm'];

const linesOf = (choices: readonly Choice<unknown>[], margin: number): string[] =>
  fittedLines(
    choices.map(({ label, detail = '' }) => [label, detail]),
    margin,
  );

export function pickOne<Value>(
  { message, choices, initial }: Question<Value, Value | undefined>,
  streams: Streams,
): Promise<Value> {
  const lines = linesOf(choices, '❯ '.length);
  const named = choices.map(({ value, label }, index) => ({ value, name: lines[index], short: oneLine(label) }));
  const pageSize = pageHeight(2 + message.split('\n').length);
  return select<Value>({ message, choices: named, default: initial, pageSize, loop: false }, streams);
}

/** Checkboxes that typing filters, which the library's own do not. It answers with the choices themselves. */
const filteredCheckboxes = createPrompt<readonly Choice<unknown>[], Question<unknown, readonly unknown[]>>(
  ({ message, choices, initial, goBack }, done) => {
    const rows = useMemo(() => {
      const lines = linesOf(choices, '❯ [x] '.length);
      return choices.map((choice, index) => ({ choice, line: lines[index] ?? '' }));
    }, [screenWidth()]);
    useRedrawOnResize();
    const [picked, setPicked] = useState(choices.filter(({ value }) => initial.includes(value)));
    const [filter, setFilter] = useState('');
    const [cursor, setCursor] = useState(0);
    const [status, setStatus] = useState<'idle' | 'done'>('idle');
    const shown = rows.filter(({ choice }) => choice.label.toLowerCase().includes(filter.toLowerCase()));
    const hints = hintLines(HINTS);
    const pageSize = Math.min(LONGEST_PAGE, pageHeight(hints.length + 2 + message.split('\n').length));

    function toggle(some: typeof rows): void {
      const turnsOn = some.some(({ choice }) => !picked.includes(choice));
      const isToggled = (choice: Choice<unknown>): boolean => some.some((row) => row.choice === choice);
      setPicked(choices.filter((choice) => (isToggled(choice) ? turnsOn : picked.includes(choice))));
    }

    useKeypress((key, readline) => {
      const moved = cursorAfter(key, cursor, shown.length, pageSize);
      let typed = filter;
      if (isEnterKey(key)) {
        setStatus('done');
        return done(picked);
      }
      if (key.name === 'escape' && filter === '' && goBack) return goBack();
      if (moved !== undefined) setCursor(moved);
      else if (isSpaceKey(key)) toggle(shown.slice(cursor, cursor + 1));
      else if (key.ctrl && key.name === 'a') toggle(shown);
      else typed = key.name === 'escape' ? '' : readline.line.trim();
      // The line editor has acted on the key too.
      readline.clearLine(0);
      readline.write(typed);
      if (typed !== filter) setCursor(0);
      setFilter(typed);
    });

    const question = `${usePrefix({ status })} ${paint('bold', message)}`;
    const page = usePagination({
      items: shown,
      active: cursor,
      pageSize,
      loop: false,
      renderItem: ({ item, isActive }) =>
        pointedAt(`[${picked.includes(item.choice) ? 'x' : ' '}] ${item.line}`, isActive),
    });
    const labels = picked.map(({ label }) => label);
    if (status === 'done') return `${question} ${paint('cyan', summaryOf(labels, message))}`;
    const tally = `${picked.length} of ${choices.length} picked${filter ? `, ${shown.length} shown` : ''}`;
    return [`${question} ${filter}`, [shown.length > 0 ? page : '  Nothing matches.', tally, ...hints].join('\n')];
  },
);

export async function pickMany<Value>(question: Question<Value, readonly Value[]>, streams: Streams): Promise<Value[]> {
  const picked = await filteredCheckboxes(question, streams);
  return question.choices.filter((choice) => picked.includes(choice)).map(({ value }) => value);
}
