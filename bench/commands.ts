// Medians of runs that take turns, on the rows of ledger.ts. The status line is the installed command, for a new
// session.
import { configure, serve } from '../test/support/routed.js';
import { Sandbox } from '../test/support/sandbox.js';
import { fillLedger } from './ledger.js';
import { inTurns, type Figure } from './measure.js';

const input = JSON.stringify({ session_id: 'new' });

async function setUp(box: Sandbox): Promise<Sandbox> {
  await configure(box);
  for (const args of [['sync'], ['statusline', 'on', '--global'], ['status']]) await box.sonata(args);
  return box;
}

/** Runs a line as Claude Code does. */
const inShell = (box: Sandbox, line: string) => async () => {
  const { status, stderr } = await box.exec('sh', ['-c', line], { input });
  if (status !== 0) throw new Error(stderr);
};

const statusLine = (box: Sandbox) => inShell(box, JSON.parse(box.read('.claude/settings.json')).statusLine.command);

/** What a user waits for, on a million rows and on none. */
export async function commandFigures(box: Sandbox): Promise<Figure[]> {
  const other = new Sandbox();
  box.defer(() => other.dispose());
  const [full, empty] = [await setUp(box), await setUp(other)];
  fillLedger(full);
  empty.write('empty.cjs', '');

  const figures: Figure[] = [];
  async function measure(name: string, target: number, rounds: number, ...works: (() => unknown)[]): Promise<void> {
    const [value = NaN, baseline] = await inTurns(rounds, ...works);
    figures.push({ name, unit: 'ms', value, baseline, target });
  }
  const onBoth = (...args: string[]) => [full, empty].map((each) => () => each.sonata(args, { input }));

  const everyTask = () => full.sonata(['usage', '--by', 'task', '--since', 'all']);
  await measure('The first report on a million rows, which sums them', 8000, 1, everyTask);
  await measure('All usage by task, of a million rows', 1000, 3, everyTask);
  await measure('Status line with no router, a million rows against none', 1.25, 9, ...[full, empty].map(statusLine));
  for (const each of [full, empty]) await serve(each);
  await measure('Status line, a million rows against none', 1.25, 31, ...[full, empty].map(statusLine));
  await measure('Status line, against bare Node', 1.5, 41, statusLine(empty), inShell(empty, 'exec node ../empty.cjs'));
  await measure('Status, a million rows against none', 1.5, 7, ...onBoth('status'));
  await measure('Agents, a million rows against none', 2, 7, ...onBoth('agents', '--list'));
  return figures;
}
