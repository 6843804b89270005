// Usage: npm run bench [-- SUITE...]
import { cpus } from 'node:os';
import { columns } from '../src/adapters/terminal/table.js';
import { Sandbox } from '../test/support/sandbox.js';
import { commandFigures } from './commands.js';
import { dayFigures } from './day.js';
import { hookFigures } from './hooks.js';
import { ledgerFigures } from './ledger.js';
import type { Figure } from './measure.js';
import { routerFigures } from './router.js';
import { soakFigures } from './soak.js';
import { teamFigures } from './team.js';
import { teamUsageFigures } from './team-usage.js';

const SUITES = new Map([
  ['router', routerFigures],
  ['hooks', hookFigures],
  ['ledger', ledgerFigures],
  ['team-usage', teamUsageFigures],
  ['team', teamFigures],
  ['commands', commandFigures],
  ['day', dayFigures],
  ['soak', soakFigures],
]);

/** They read /proc, and soak calls prlimit. */
const LINUX_ONLY = ['router', 'soak'];

const isMet = ({ value, baseline = 1, target }: Figure): boolean => value / baseline <= target;

function rowOf(figure: Figure): string[] {
  const { name, unit, value, baseline, target } = figure;
  const amount = (number: number): string => `${number.toFixed(number < 10 && unit ? 2 : 0)} ${unit}`;
  const comparison = baseline
    ? [amount(baseline), `${(value / baseline).toFixed(2)}×`, `${target}×`]
    : ['', '', `${target} ${unit}`];
  return [name, amount(value), ...comparison, isMet(figure) ? '' : 'MISSED'];
}

const figures: Figure[] = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : SUITES.keys()) {
  const suite = SUITES.get(name);
  if (!suite) throw new Error(`There is no suite "${name}". Choose from ${[...SUITES.keys()].join(', ')}.`);
  if (process.platform !== 'linux' && LINUX_ONLY.includes(name)) {
    console.error(`The suite ${name} needs Linux, and did not run.`);
    continue;
  }
  console.error(`Measuring ${name}...`);
  const box = new Sandbox();
  figures.push(...(await suite(box).finally(() => box.dispose())));
}
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log(
  columns([['', 'sonata', 'baseline', 'ratio', 'target'], ...figures.map(rowOf)], { alignRight: [1, 2, 3, 4] }),
);
process.exitCode = figures.every(isMet) ? 0 : 1;
