import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLeft } from 'fp-ts/lib/Either.js';
import type {
  CustomHarness,
  Harness,
  HarnessHost,
  HarnessOutcome,
  HarnessTask,
  Needs,
  PtyExit,
  PtyProcess,
  Result,
} from '../../../ports/index.js';
import { messageOf } from '../../../ports/problem.js';
import { findProgram } from '../../system/find-program.js';
import { failed } from '../conversation.js';
import { fillArguments, mentions } from '../declared-acp/command-line.js';
import { declaredHarness, notFound, UNKNOWN_MODEL } from '../declared-acp/declared.js';
import { progressOn } from './progress.js';
import { Screen, SIZE } from './screen.js';

/** Linux refuses an argument of 128 KiB. */
const LONGEST_ARGUMENT = 100_000;
const LOOK_MS = 500;
const GRACE_MS = 1500;
const LINES_IN_FAILURE = 10;
const CTRL_C = '\x03';

function taskArgument(prompt: string, file: string): string {
  if (Buffer.byteLength(prompt) > LONGEST_ARGUMENT || prompt.includes('\0'))
    return `Your task is in the file ${file}. Read all of it, and carry it out.`;
  return prompt.startsWith('-') ? ` ${prompt}` : prompt;
}

function argumentsFor({ command }: CustomHarness, { prompt, scratch, modelId, level }: HarnessTask): Result<string[]> {
  const file = join(scratch, 'task.md');
  writeFileSync(file, prompt, { mode: 0o600 });
  const takesTask = mentions(command, 'task') || mentions(command, 'task_file');
  const values = { task: taskArgument(prompt, file), task_file: file, model: modelId, effort: level };
  return fillArguments(takesTask ? command : [...command, '{task}'], values);
}

async function interrupt(program: PtyProcess): Promise<void> {
  program.type(CTRL_C);
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (await Promise.race([program.exited, sleep(GRACE_MS, undefined, { ref: false })])) return;
    program.kill(signal);
  }
}

async function follow(program: PtyProcess, screen: Screen, host: HarnessHost): Promise<PtyExit> {
  const progress = progressOn(screen);
  const looking = setInterval(() => progress().forEach((event) => host.emit(event)), LOOK_MS);
  const stop = (): void => void interrupt(program);
  screen.onAnswer((keys) => program.type(keys));
  if (host.signal.aborted) stop();
  host.signal.addEventListener('abort', stop);
  const exit = await program.exited;
  host.signal.removeEventListener('abort', stop);
  clearInterval(looking);
  // What it left in the background.
  program.kill('SIGKILL');
  await screen.drawn();
  progress(true).forEach((event) => host.emit(event));
  return exit;
}

function outcomeOf(name: string, { code, signal }: PtyExit, text: string): HarnessOutcome {
  if (code === 0 && !signal) return { kind: 'finished', report: text };
  const lastLines = text.split('\n').slice(-LINES_IN_FAILURE).join('\n');
  return failed(`${name} exited with ${signal ?? `code ${code}`}${lastLines && `: ${lastLines}`}`);
}

export function createTerminal(name: string, declared: CustomHarness, { pty }: Needs<'pty'>): Harness {
  const common = declaredHarness(name, declared);

  async function runOn(screen: Screen, task: HarnessTask, host: HarnessHost): Promise<HarnessOutcome> {
    const refusal = common.refusalOf(task.access);
    if (refusal) return failed(refusal);
    const command = findProgram(declared.command[0] ?? '', task.env);
    if (!command) return failed(notFound(name, declared));
    const args = argumentsFor(declared, task);
    if (isLeft(args)) return failed(`${name}: ${args.left.message}`);
    const launch = { command, args: args.right, cwd: task.directory, env: task.env, ...SIZE };
    const started = await pty.start({ ...launch, onOutput: (output) => screen.write(output) });
    if (isLeft(started)) return failed(started.left.message);
    host.emit({
      type: 'running',
      modelId: mentions(declared.command, 'model') ? task.modelId : UNKNOWN_MODEL,
      level: mentions(declared.command, 'effort') ? task.level : undefined,
    });
    const exit = await follow(started.right, screen, host);
    return host.signal.aborted ? { kind: 'cancelled' } : outcomeOf(name, exit, screen.text());
  }

  return {
    ...common,
    mayWorkUnseen: true,
    run(task, host) {
      const screen = new Screen();
      return runOn(screen, task, host)
        .catch((error: unknown) => failed(messageOf(error)))
        .finally(() => screen.dispose());
    },
    async check() {
      const [findings, reason] = await Promise.all([common.check(), pty.whyUnavailable()]);
      return reason ? [...findings, { name: 'terminal', status: 'fail', detail: reason }] : findings;
    },
  };
}
