import { resolve } from 'node:path';
import { GROUPINGS } from '../../../domain/money/groupings.js';
import { command, type Command } from '../command.js';
import { spendPorts } from './budget.js';

const status = command({
  name: 'status',
  summary: "Show the router, recent routes, who is cooling, and today's spend",
  options: {
    watch: { type: 'boolean', describe: 'Keep it up to date until Ctrl-C', conflicts: ['json'] },
    session: { type: 'string', describe: "Show only this session's routes" },
  },
  examples: [['sonata status --watch', 'Follow the agents at work']],
  async run({ watch, session }, { ports, cwd, terminal }) {
    const { reportStatus } = await import('../../../app/reports/report-status.js');
    const loaded = { ...(await spendPorts(ports)), ...(await ports('adjustmentStore', 'routerProcess', 'team')) };
    const read = (): ReturnType<typeof reportStatus> => reportStatus(loaded, { directory: cwd, session });
    if (!watch) return read();
    const { statusView } = await import('../views/status.js');
    return (await import('../watch.js')).watch(terminal, read, (value) => statusView(value, terminal));
  },
  view: async (value, terminal) => (await import('../views/status.js')).statusView(value, terminal),
});

const usage = command({
  name: 'usage',
  summary: 'Report tokens and spend',
  details: 'Priced spend, work that a subscription covers ("sub") and tokens with no price are never added together.',
  options: {
    since: { type: 'string', default: '7d', describe: '90m, 24h, 7d, 2w, a UTC date, today or all' },
    by: { type: 'string', choices: GROUPINGS, default: 'model', describe: 'What each row stands for' },
    project: { type: 'string', mayBeBare: true, describe: 'Only the project in this folder; alone, the current one' },
    session: { type: 'string', mayBeBare: true, describe: 'Only this session; alone, the latest one' },
    csv: { type: 'boolean', describe: 'Print CSV for a spreadsheet', conflicts: ['json'] },
  },
  examples: [
    ['sonata usage --by task --session', "The latest session's tasks, with the agents that each one started"],
    ['sonata usage --since 30d --by day --csv', 'A month for a spreadsheet'],
  ],
  run: async ({ since, by, project, session }, { ports, cwd }) =>
    (await import('../../../app/reports/report-usage.js')).reportUsage(
      await ports('catalog', 'clock', 'configFiles', 'store'),
      {
        since,
        by,
        session,
        directory: project === undefined ? undefined : resolve(cwd, project),
      },
    ),
  view: async (report, terminal, { csv }) =>
    csv
      ? (await import('../views/usage-csv.js')).usageCsv(report)
      : (await import('../views/usage.js')).usageView(report, terminal),
});

export const reportCommands: readonly Command[] = [status, usage];
