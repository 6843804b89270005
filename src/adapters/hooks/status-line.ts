// The entry that Claude Code runs for the status line, as `status-line.cjs statusline`. Loading the config's grammar
// and opening the ledger cost several times Node's own start, so it asks the router, which has done both.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as t from 'io-ts';
import { messageOf } from '../../ports/problem.js';
import { parseStatusLineInput } from '../claude-code/status-line-input.js';
import { STATUS_LINE_PATH } from '../router-process/control.js';
import { askProved } from '../router-process/proof.js';
import { recordedRouter } from '../router-process/record.js';
import { machinePaths } from '../system/paths.js';
import { printable } from '../terminal/terminal.js';
import { servingRouter } from './router.js';

const [STDIN, STDOUT] = [0, 1];
const ANSWER_WITHIN_MS = 5000;

const Reply = t.type({ line: t.string });

async function main(): Promise<void> {
  const paths = machinePaths();
  const bin = join(dirname(process.argv[1] ?? ''), 'sonata.js');
  const port = recordedRouter(paths)?.port;
  const router = port === undefined ? undefined : await servingRouter(paths, port);
  // The command finds its name in the arguments, and its input unread.
  if (!router) {
    await import(process.getBuiltinModule('node:url').pathToFileURL(bin).href);
    return;
  }

  const input = readFileSync(STDIN, 'utf8');
  const { directory, session } = parseStatusLineInput(input, process.cwd());
  const query = new URLSearchParams({ directory: resolve(directory), ...(session !== undefined && { session }) });
  const reply = await askProved(paths, router, `${STATUS_LINE_PATH}?${query.toString()}`, ANSWER_WITHIN_MS);
  if (Reply.is(reply)) writeFileSync(STDOUT, `${printable(reply.line)}\n`);
  else
    process
      .getBuiltinModule('node:child_process')
      .spawnSync(process.execPath, [bin, 'statusline'], { input, stdio: ['pipe', 'inherit', 'inherit'] });
  process.exit();
}

main().catch((error: unknown) => {
  console.error(`sonata: ${messageOf(error)}`);
  process.exitCode = 1;
});
