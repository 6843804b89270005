import { resolve } from 'node:path';
import { TEAM_GROUPINGS } from '../../../domain/money/groupings.js';
import { command, type Command } from '../command.js';
import { spendPorts } from './budget.js';

const status = command({
  name: 'status',
  summary: "Show what needs you, open runs, recent routes and today's spend",
  options: {
    watch: { type: 'boolean', describe: 'Keep it up to date until Ctrl-C', conflicts: ['json'] },
    session: { type: 'string', describe: "Show only this session's routes" },
  },
  examples: [['sonata status --watch', 'Follow the agents at work']],
  async run({ watch, session }, { ports, cwd, terminal }) {
    const { reportStatus } = await import('../../../app/reports/report-status.js');
    const loaded = {
      ...(await spendPorts(ports)),
      ...(await ports('adjustmentStore', 'routerProcess', 'runs', 'supervisors', 'team')),
    };
    const read = (): ReturnType<typeof reportStatus> => reportStatus(loaded, { directory: cwd, session });
    if (!watch) return read();
    const { statusView } = await import('../views/status.js');
    return (await import('../watch.js')).watch(terminal, read, (value) => statusView(value, terminal));
  },
  view: async (value, terminal) => (await import('../views/status.js')).statusView(value, terminal),
});

/** What no repository's name can be: nothing, `.`, `..` or a path. */
const FOLDER = /^\.{0,2}$|\//;

const usage = command({
  name: 'usage',
  summary: 'Report tokens and spend',
  details: 'Priced spend, work that a subscription covers ("sub") and tokens with no price are never added together.',
  options: {
    since: { type: 'string', default: '7d', describe: '90m, 24h, 7d, 2w, a UTC date, today or all' },
    by: { type: 'string', choices: TEAM_GROUPINGS, default: 'model', describe: 'What each row stands for' },
    project: {
      type: 'string',
      mayBeBare: true,
      describe:
        "Only the project in this folder, or with no value the current one. With --team, also a repository's name",
    },
    session: { type: 'string', mayBeBare: true, describe: 'Only this session, or with no value the latest one' },
    team: { type: 'boolean', describe: "Every member's calls, from the team's database" },
    csv: { type: 'boolean', describe: 'Print CSV for a spreadsheet', conflicts: ['json'] },
  },
  examples: [
    ['sonata usage --by task --session', "The latest session's tasks, with the agents that each one started"],
    ['sonata usage --since 30d --by day --csv', 'A month for a spreadsheet'],
    ['sonata usage --team --by member', "Each member's week"],
  ],
  async run({ since, by, project, session, team: isTeam, csv }, { ports, cwd, json }) {
    const { reportUsage } = await import('../../../app/reports/report-usage.js');
    const loaded = {
      ...(await ports('catalog', 'clock', 'configFiles', 'store')),
      ...(isTeam && (await ports('team'))),
    };
    const place =
      project !== undefined &&
      (isTeam && !FOLDER.test(project) ? { repository: project.toLowerCase() } : { directory: resolve(cwd, project) });
    const rowsShown = csv || json ? undefined : (await import('../views/usage.js')).ROWS_SHOWN;
    return reportUsage(loaded, { since, by, session, isTeam, rowsShown, ...place });
  },
  view: async (report, terminal, { csv }) =>
    csv
      ? (await import('../views/usage-csv.js')).usageCsv(report)
      : (await import('../views/usage.js')).usageView(report, terminal),
});

export const reportCommands: readonly Command[] = [status, usage];
