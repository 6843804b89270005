#!/usr/bin/env node
import type { LoadPorts, Problem } from '../ports/index.js';
import { messageOf } from '../ports/problem.js';
import type { Context, Entries } from './cli/command.js';
import { commandTable } from './cli/commands/index.js';
import { parseCommandLine } from './cli/parse.js';
import { thisInstallation } from './system/installation.js';
import { INTERRUPTED, processTerminal } from './terminal/terminal.js';

const UNKNOWN_COMMAND = 2;
const ON_WINDOWS =
  'Windows is not supported, because the hooks and runs need a POSIX system. ' +
  'Run `wsl --install`, then install sonata and Claude Code inside WSL.';

const terminal = processTerminal();

function report({ kind, message }: Problem): number {
  terminal.warn(`sonata: ${message}`);
  return kind === 'interrupted' ? INTERRUPTED : 1;
}

function entriesOn(ports: LoadPorts): Entries {
  const loadPage = async () =>
    (await import('./dashboard/handler.js')).createDashboard(await ports('clock', 'credentials'));
  return {
    serve: async (replace) =>
      (await import('./router/serve.js')).serve({ ports, replace, loadPage, log: terminal.warn }),
    openPage: async (inBrowser) =>
      (await import('./dashboard/open-page.js')).openPage(
        await ports('clock', 'configFiles', 'credentials', 'routerProcess'),
        { directory: process.cwd(), inBrowser },
      ),
    answerPage: async () => (await import('./dashboard/answer-questions.js')).answerQuestions(ports),
  };
}

async function main(argv: readonly string[]): Promise<number> {
  if (process.platform === 'win32') return report({ kind: 'unavailable', message: ON_WINDOWS });
  const { version, root } = thisInstallation();
  const parsed = await parseCommandLine(commandTable, argv, `${version} (${root})`);
  if (parsed._tag === 'Left') {
    const exitCode = report({ kind: 'bad-input', message: parsed.left.message });
    return parsed.left.isUnknownCommand ? UNKNOWN_COMMAND : exitCode;
  }
  if ('text' in parsed.right) {
    terminal.print(parsed.right.text);
    return 0;
  }

  const { command, args } = parsed.right;
  const { createContainer } = await import('./container.js');
  const container = createContainer();
  const { ports } = container;
  const context: Context = { cwd: process.cwd(), terminal, json: args.json === true, ports, entries: entriesOn(ports) };
  try {
    const result = await command.execute(args, context);
    if (result._tag === 'Left') return report(result.left);
    const text = context.json ? JSON.stringify(result.right.value ?? null, null, 2) : await result.right.text();
    process.exitCode = result.right.exitCode;
    // JSON may hold any character as it is, and a view's line may not.
    if (context.json) process.stdout.write(`${text}\n`);
    else if (text) terminal.print(text);
    return result.right.exitCode;
  } finally {
    await container.close();
  }
}

// `sonata usage | head` closes the pipe early, which changes no exit code.
process.stdout.on('error', () => process.exit());
// A router outlives its terminal, and a log on a full disk.
process.stderr.on('error', () => undefined);

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  if (process.env.SONATA_DEBUG) throw error;
  return report({ kind: 'unavailable', message: messageOf(error) });
});
