#!/usr/bin/env node
import type { Problem } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { thisInstallation } from '../system/installation.js';
import type { Context } from './command.js';
import { commandTable } from './commands/index.js';
import { parseCommandLine } from './parse.js';
import { INTERRUPTED, processTerminal } from './terminal.js';

const UNKNOWN_COMMAND = 2;

const terminal = processTerminal();

function report({ kind, message }: Problem): number {
  terminal.warn(`sonata: ${message}`);
  return kind === 'interrupted' ? INTERRUPTED : 1;
}

async function main(argv: readonly string[]): Promise<number> {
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
  const { createContainer } = await import('../container.js');
  const container = createContainer();
  const context: Context = { cwd: process.cwd(), terminal, json: args.json === true, ports: container.ports };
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
