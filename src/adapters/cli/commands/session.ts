import { shellWord } from '../../../domain/config/shell-word.js';
import { command, type Command } from '../command.js';

const code = command({
  name: 'code',
  summary: 'Run Claude Code through the router, without changing its settings',
  details: 'It starts the router if it is down. The session gets the same variables and hooks as with `route on`.',
  positionals: { args: { count: 'verbatim', describe: 'Passed to `claude` as they are' } },
  examples: [
    ['sonata code', 'Start a routed session'],
    ['sonata code -- --continue', 'Go on with the last conversation'],
  ],
  run: async ({ args }, { cwd, ports }) =>
    (await import('../../../app/client/run-claude.js')).runClaude(
      await ports('catalog', 'claude', 'clientSettings', 'clock', 'configFiles', 'credentials', 'routerProcess'),
      cwd,
      args,
    ),
  view: () => '',
  exitCode: ({ exitCode }) => exitCode,
});

const env = command({
  name: 'env',
  summary: 'Print the variables that point a client here at the router',
  details:
    "They include the router's token. They do not start the router, so run `sonata serve --daemon` too. " +
    'For Claude Code itself, `sonata code` does all of it.',
  examples: [['eval "$(sonata env)"', 'Set them in this shell']],
  run: async (_args, { cwd, ports }) =>
    (await import('../../../app/client/shell-variables.js')).shellVariables(
      await ports('catalog', 'clientSettings', 'clock', 'configFiles', 'credentials', 'routerProcess'),
      cwd,
    ),
  view(variables) {
    return Object.entries(variables)
      .map(([name, value]) => `export ${name}=${shellWord(value)}`)
      .join('\n');
  },
});

export const sessionCommands: readonly Command[] = [code, env];
