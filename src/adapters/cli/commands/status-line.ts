import { command, type Command } from '../command.js';
import { spendPorts } from './budget.js';

const show = command({
  name: 'statusline show',
  summary: 'Print one line: what needs you, the active models, and spend',
  details: 'It reads the JSON that Claude Code pipes to a status line command.',
  isGroupDefault: true,
  examples: [['echo "$input" | sonata statusline', 'Add it to a status line script of your own']],
  async run(_, { ports, cwd }) {
    const piped = process.stdin.isTTY ? '' : await (await import('node:stream/consumers')).text(process.stdin);
    const input = (await import('../../claude-code/status-line-input.js')).parseStatusLineInput(piped, cwd);
    const { reportStatusLine } = await import('../../../app/reports/report-status-line.js');
    const hasRouter = async () => (await (await ports('routerProcess')).routerProcess.find()) !== undefined;
    return reportStatusLine(
      { ...(await spendPorts(ports)), ...(await ports('runs', 'sessions', 'supervisors', 'team')) },
      input,
      hasRouter,
    );
  },
  view: async (line) => (await import('../../../app/reports/status-line-text.js')).statusLineText(line),
});

const toggle = (state: 'on' | 'off', summary: string): Command =>
  command({
    name: `statusline ${state}`,
    summary,
    options: { global: { type: 'boolean', describe: 'Use your settings for all projects, not those for this one' } },
    examples: [[`sonata statusline ${state} --global`, 'For every project']],
    run: async ({ global }, { ports, cwd }) =>
      (await import('../../../app/client/install-status-line.js')).setStatusLine(
        await ports('clientSettings', 'configFiles'),
        {
          directory: cwd,
          scope: global ? 'machine' : 'project',
          isOn: state === 'on',
        },
      ),
    view: ({ file }) => `Sonata's status line is ${state} in ${file}.`,
  });

export const statusLineCommands: readonly Command[] = [
  show,
  toggle('on', "Make it Claude Code's status line, unless you have one"),
  toggle('off', "Take it out of Claude Code's settings"),
];
