// The entry that Claude Code runs for every hook, as `hook.cjs <port> [watch]`. It waits for each, so this stays small.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../ports/problem.js';
import { HookInput } from '../claude-code/hook-input.js';
import { machinePaths } from '../system/paths.js';
import { answerHook } from './events.js';
import { watchRouter } from './router.js';

const [STDIN, STDOUT] = [0, 1];

async function main(): Promise<void> {
  const [, self = '', port, mode] = process.argv;
  const setting = { paths: machinePaths(), port: Number(port), bin: join(dirname(self), 'sonata.js') };
  const input: unknown = JSON.parse(readFileSync(STDIN, 'utf8'));
  if (mode === 'watch') return watchRouter(setting.paths, setting.port, setting.bin);
  if (!HookInput.is(input)) throw new Error('Claude Code sent it something unknown. Upgrade sonata.');
  const output = JSON.stringify(await answerHook(input, setting));
  if (output !== '{}') writeFileSync(STDOUT, output);
  // All is written, and an orderly end costs another millisecond.
  process.exit();
}

main().catch((error: unknown) => {
  // Claude Code shows this and goes on. Exit code 2 would block the user's prompt.
  console.error(`sonata's hook failed: ${messageOf(error)}`);
  process.exitCode = 1;
});
