import { setTimeout as sleep } from 'node:timers/promises';
import type { Harness, HarnessHost, HarnessOutcome, HarnessTask } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { Program, type Launch } from './program.js';

const CANCEL_MS = 2000;

/** One task, in a harness's own protocol. */
export interface Conversation {
  /** Runs the task to its end. A rejection is the task's failure. */
  finish(): Promise<HarnessOutcome>;
  /** Asks the harness to stop, which should end `finish`. */
  interrupt(): void;
}

export const failed = (message: string): HarnessOutcome => ({ kind: 'failed', message });

/** A run that starts a harness and has one conversation with it, which its exit or a cancel cuts short. */
export const conversing =
  (
    launchFor: (task: HarnessTask) => Promise<Launch>,
    Protocol: new (program: Program, task: HarnessTask, host: HarnessHost) => Conversation,
  ): Harness['run'] =>
  async (task, host) => {
    const { signal } = host;
    let program: Program | undefined;
    const over = new AbortController();
    const unlessCancelled = (outcome: HarnessOutcome): HarnessOutcome =>
      signal.aborted && outcome.kind !== 'finished' ? { kind: 'cancelled' } : outcome;
    try {
      const launch = await launchFor(task);
      signal.throwIfAborted();
      program = new Program(launch);
      const conversation = new Protocol(program, task, host);
      const gaveUp = new Promise<HarnessOutcome>((resolve) => {
        const cancel = (): void => {
          conversation.interrupt();
          resolve(sleep(CANCEL_MS, { kind: 'cancelled' }, { ref: false }));
        };
        signal.addEventListener('abort', cancel, { signal: over.signal });
      });
      return unlessCancelled(await Promise.race([conversation.finish(), program.exited.then(failed), gaveUp]));
    } catch (error) {
      return unlessCancelled(failed(messageOf(error)));
    } finally {
      over.abort();
      await program?.stop();
    }
  };

/** A promise that an event handler settles. */
export function deferred<A>(): { promise: Promise<A>; resolve: (value: A) => void } {
  let resolve: (value: A) => void = () => undefined;
  const promise = new Promise<A>((settle) => (resolve = settle));
  return { promise, resolve };
}
