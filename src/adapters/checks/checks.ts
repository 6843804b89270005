import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { checkEnvironment, withoutSecrets } from '../../app/dispatch/environment.js';
import type { Check, CheckResult, Checks } from '../../ports/index.js';
import { guardWith } from '../processes/guard.js';
import { sweep } from '../processes/sweep.js';
import type { Paths } from '../system/paths.js';
import { signalGroup } from '../system/signal.js';

const [START_KEPT, END_KEPT] = [4000, 12_000];
const DRAIN_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Ending = Pick<CheckResult, 'state' | 'exitCode'>;

class Output {
  #start = '';
  #end = '';
  #length = 0;

  readonly add = (text: string): void => {
    const room = START_KEPT - this.#start.length;
    this.#start += text.slice(0, room);
    this.#end = (this.#end + text.slice(room)).slice(-END_KEPT);
    this.#length += text.length;
  };

  get text(): string {
    const lost = this.#length - this.#start.length - this.#end.length;
    const whole = `${this.#start}${lost > 0 ? `\n[${lost} characters left out]\n` : ''}${this.#end}`;
    return stripVTControlCharacters(whole)
      .replace(/\r\n?/g, '\n')
      .replace(/[^\P{Cc}\n\t]/gu, '');
  }
}

async function run(paths: Paths, check: Check, cancel: AbortSignal): Promise<CheckResult> {
  if (cancel.aborted) return { state: 'cancelled', output: '', durationMs: 0 };
  const since = performance.now();
  const mark = `SONATA_CHECK_${randomBytes(6).toString('hex')}`;
  const child = spawn('/bin/sh', ['-c', check.command], {
    cwd: check.directory,
    env: { ...checkEnvironment(check), [mark]: '1' },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const { pid, stdout, stderr } = child;
  const release = pid === undefined ? undefined : guardWith(['/bin/sh', '-c', `kill -s KILL -- -${pid}`]);
  const output = new Output();
  for (const stream of [stdout, stderr]) stream.setEncoding('utf8').on('data', output.add);
  const closed = new Promise((resolve) => child.once('close', resolve));

  let stopWaiting = (): void => undefined;
  const ending = await new Promise<Ending>((resolve) => {
    const onCancel = (): void => resolve({ state: 'cancelled' });
    const limitMs = Math.min(check.timeoutSeconds * 1000, LONGEST_TIMER_MS);
    const timer = setTimeout(() => resolve({ state: 'timed-out' }), limitMs);
    cancel.addEventListener('abort', onCancel);
    stopWaiting = () => {
      clearTimeout(timer);
      cancel.removeEventListener('abort', onCancel);
    };
    child.once('exit', (code) => resolve({ state: code === 0 ? 'passed' : 'failed', exitCode: code ?? undefined }));
    child.once('error', (error) => {
      output.add(`The check did not start in ${check.directory}: ${error.message}`);
      resolve({ state: 'failed' });
    });
  });
  stopWaiting();
  const durationMs = Math.round(performance.now() - since);

  await sweep(paths, mark);
  // One that cleared its environment may still be in the group.
  signalGroup(child, 'SIGKILL');
  await release?.();
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of [stdout, stderr]) stream.destroy();
  return { ...ending, output: withoutSecrets(output.text, check.env), durationMs };
}

export const createChecks = (paths: Paths): Checks => ({ run: (check, cancel) => run(paths, check, cancel) });
