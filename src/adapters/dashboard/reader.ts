import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Ask } from './answers.js';

const IDLE_MS = 60_000;
const ANSWER_WITHIN_MS = 120_000;

/**
 * Reports are read in another process: SQLite blocks the thread that asks it, and the router's carries Claude's traffic.
 * It starts with the first question, takes one at a time, and ends when nobody is looking.
 */
export function createReader(bin: string): Ask {
  let reader: ChildProcess | undefined;
  let idle: NodeJS.Timeout | undefined;

  function start(): ChildProcess {
    const child = fork(bin, ['ui-reader'], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'], execArgv: [] });
    child.unref();
    return child.on('error', () => child.kill());
  }

  function end(): void {
    reader?.kill();
    reader = undefined;
  }

  return async (question) => {
    clearTimeout(idle);
    const child = (reader = reader?.connected ? reader : start());
    const gone = new AbortController();
    const giveUp = (): void => gone.abort();
    const limit = setTimeout(giveUp, ANSWER_WITHIN_MS).unref();
    try {
      child.channel?.ref();
      child.once('exit', giveUp).send(question);
      const [answer] = (await once(child, 'message', { signal: gone.signal })) as [string];
      idle = setTimeout(end, IDLE_MS).unref();
      return answer;
    } catch (cause) {
      end();
      throw new Error('the process that reads the ledger gave no answer', { cause });
    } finally {
      clearTimeout(limit);
      child.off('exit', giveUp).channel?.unref();
    }
  };
}
