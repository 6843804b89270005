import { resolve } from 'node:path';
import { TRIAL_PORTS } from '../../../app/trial/request.js';
import { PERMISSION_MODES } from '../../../domain/delegation/access.js';
import { INTERRUPTED } from '../../terminal/terminal.js';
import { command, type Command } from '../command.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const trial = command({
  name: 'trial',
  summary: "Measure models on tasks from your repository's history",
  details:
    'It shows an estimate, and asks before it spends. The check runs code that the models wrote. ' +
    'If it stops, run the same command to carry on. It exits with 1 while any task is left untried.',
  options: {
    model: { type: 'list', describe: 'A candidate, as `key` or `key@effort`' },
    tier: { type: 'string', describe: "All of a tier's candidates, as `<role>-<tier>`" },
    check: { type: 'string', describe: 'The command that passes when a task is solved' },
    tasks: { type: 'number', describe: 'How many tasks; up to 10 unless given' },
    'task-file': { type: 'string', describe: 'A TOML file of your own tasks, in place of commits' },
    jobs: { type: 'number', default: 3, describe: 'How many run at once' },
    'permission-mode': {
      type: 'string',
      choices: PERMISSION_MODES,
      describe: "What the candidates may do; `acceptEdits` unless given, and never more than the session's mode",
    },
    redo: { type: 'boolean', describe: "Drop these candidates' results on these tasks, and try them again" },
    yes: { type: 'boolean', describe: 'Spend without asking' },
  },
  examples: [
    ['sonata trial --model flash@high --model kimi --check "npm test" --tasks 10', 'Compare two models'],
    ['sonata trial --tier code-simple --check "pytest -q"', "Try a tier's candidates"],
  ],
  async run(args, { cwd, ports, terminal }) {
    const { runTrial } = await import('../../../app/trial/run-trial.js');
    const { model: models, tier, check, tasks, jobs, redo, yes = false, 'task-file': file } = args;
    const interrupted = new AbortController();
    // It stays until its checks are stopped and their copies removed.
    const interrupt = (): void => {
      terminal.warn('Stopping. Nothing new will start.');
      interrupted.abort();
    };
    for (const signal of SIGNALS) process.on(signal, interrupt);
    return runTrial(await ports(...TRIAL_PORTS), {
      ...{ models, tier, check, tasks, jobs, redo, yes },
      directory: cwd,
      env: process.env,
      file: file === undefined ? undefined : resolve(cwd, file),
      permissionMode: args['permission-mode'],
      signal: interrupted.signal,
      onProgress: terminal.progress,
    }).finally(() => SIGNALS.forEach((signal) => process.off(signal, interrupt)));
  },
  view: async (result) => (await import('../views/trial.js')).trialView(result),
  exitCode: ({ isComplete, isInterrupted }) => (isInterrupted ? INTERRUPTED : Number(!isComplete)),
});

export const trialCommands: readonly Command[] = [trial];
