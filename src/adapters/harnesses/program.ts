import { execFile, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import split from 'split2';
import { inheritedFrom } from '../../app/dispatch/environment.js';
import type { HarnessTask, Json } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import { errorCode } from '../system/read-file.js';
import { signalGroup } from '../system/signal.js';

const STDERR_KEPT = 2000;
const LONGEST_LINE = 64 * 2 ** 20;
const LINE_LIMITS = { maxLength: LONGEST_LINE, skipOverflow: true };
const GRACE_MS = 2000;
const QUERY_MS = 30_000;

export interface Launch extends Pick<HarnessTask, 'env'> {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
}

const notInstalled = (command: string): string => `${command} is not installed, or not on the PATH`;

/** A harness's process, started without a shell and in a process group of its own. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves, once it has exited, to words for a failure's message. Never rejects. */
  readonly exited: Promise<string>;

  constructor({ command, args, cwd, env }: Launch) {
    this.child = spawn(command, args, { cwd, env: { ...env, PWD: cwd }, detached: true });
    let stderr = '';
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
    // A write to a program that has exited is reported by `exited`.
    this.child.stdin.on('error', () => undefined);
    this.exited = new Promise((resolve) => {
      this.child.once('error', (error) =>
        resolve(errorCode(error) === 'ENOENT' ? notInstalled(command) : error.message),
      );
      const report = (code: number | null, signal: string | null): void => {
        const said = stripVTControlCharacters(stderr).trim();
        resolve(`${command} exited with ${signal ?? `code ${code ?? 0}`}${said && `: ${said}`}`);
      };
      // A command that it left running may hold the pipes open, so `close` may never come.
      this.child.once('close', report).once('exit', (code, signal) => setTimeout(report, 200, code, signal).unref());
    });
  }

  /** Hands over each line of output that is JSON. Lines end at a newline only, never at U+2028. */
  onJson(handle: (message: Json) => void): void {
    const lines = this.child.stdout.pipe(split(LINE_LIMITS));
    lines.on('data', (line: string) => {
      const message = parseJson(line);
      if (message !== undefined) handle(message);
    });
  }

  send(message: object): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Closes its input, on which a harness ends its own commands, and only then uses signals. */
  async stop(): Promise<void> {
    const hasExited = (): Promise<boolean> =>
      Promise.race([this.exited.then(() => true), sleep(GRACE_MS, false, { ref: false })]);
    this.child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (await hasExited()) break;
      signalGroup(this.child, signal);
    }
    await this.exited;
    this.child.stdout.destroy();
    this.child.stderr.destroy();
  }
}

export interface Answer {
  readonly isInstalled: boolean;
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a short command, such as `--version`, with its input closed and no more of the environment than a run gets. */
export const query = ({ command, args, cwd, env }: Launch): Promise<Answer> =>
  new Promise((resolve) => {
    const options = {
      cwd,
      env: inheritedFrom(env),
      timeout: QUERY_MS,
      killSignal: 'SIGKILL',
      maxBuffer: LONGEST_LINE,
    } as const;
    execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ isInstalled: errorCode(error ?? undefined) !== 'ENOENT', succeeded: !error, stdout, stderr }),
    ).stdin?.end();
  });
