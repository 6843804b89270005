import { setImmediate as nextTurn } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { left, right } from 'fp-ts/lib/Either.js';
import type { Prompts, Result } from '../../ports/index.js';
import { fail, WENT_BACK } from '../../ports/problem.js';
import { printable, processTerminal } from '../terminal/terminal.js';
import { paint, wrap } from './screen.js';

// Standard output is for a command's result, which may be JSON.
const STAYS = { output: process.stderr };
const VANISHES = { ...STAYS, clearPromptOnDone: true };

async function answerOf<Answer>(prompt: Promise<Answer>): Promise<Result<Answer>> {
  try {
    return right(await prompt);
  } catch (error) {
    if (error instanceof Error && error.name === 'ExitPromptError')
      return fail('interrupted', 'Interrupted. Nothing was written.');
    if (error instanceof Error && error.name === 'AbortPromptError') return left(WENT_BACK);
    throw error;
  }
}

const isInteractive = (): boolean => isatty(0) && isatty(2);

/** A key that was pressed or pasted before a question is shown is no answer to it. */
async function dropEarlyKeys(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  // Input is read between these two.
  await nextTurn();
  await nextTurn();
  process.stdin.pause().setRawMode(false);
}

type Streams = typeof STAYS & { readonly signal?: AbortSignal };
type Prompt<Answer> = (message: string, streams: Streams, goBack?: () => void) => Promise<Answer>;
type Ask = <Answer>(question: string, prompt: Prompt<Answer>, readsEscape?: boolean) => Promise<Result<Answer>>;

async function inTerminal<Answer>(question: string, prompt: () => Promise<Answer>): Promise<Result<Answer>> {
  if (!isInteractive())
    return fail(
      'bad-input',
      `There is no terminal in which to ask "${question}". Run this in one, or see --help for flags.`,
    );
  await dropEarlyKeys();
  return answerOf(prompt());
}

const askAlone: Ask = (question, prompt) => inTerminal(question, () => prompt(printable(question), STAYS));

/** The library's prompts ignore Esc, so it is heard beside them. */
const askAsStep: Ask = (question, prompt, readsEscape = false) =>
  inTerminal(question, () => {
    const step = new AbortController();
    const goBack = (): void => step.abort();
    const onKey = (_: unknown, key?: { name?: string }): void => {
      if (key?.name === 'escape') goBack();
    };
    if (!readsEscape) process.stdin.on('keypress', onKey);
    const lines = question.split('\n');
    const reasons = lines
      .slice(0, -1)
      .flatMap((line) => wrap(line, 2))
      .map((line) => paint('yellow', line));
    const message = [...reasons, ...wrap(`${lines.at(-1) ?? ''} (esc\u00a0goes\u00a0back)`, 2)].join('\n  ');
    return prompt(message, { ...VANISHES, signal: step.signal }, goBack).finally(() =>
      process.stdin.off('keypress', onKey),
    );
  });

function promptsBy(ask: Ask): Prompts {
  return {
    get isInteractive() {
      return isInteractive();
    },
    say: processTerminal().warn,
    asSteps: () => promptsBy(askAsStep),

    secret: (question) =>
      ask(question, async (message, streams) =>
        (await import('@inquirer/password')).default({ message, mask: true }, streams),
      ),

    confirm: (question, initial) =>
      ask(question, async (message, streams) =>
        (await import('@inquirer/confirm')).default({ message, default: initial }, streams),
      ),

    text: (question, { initial, check } = {}) =>
      ask(question, async (message, streams) => {
        const { default: input } = await import('@inquirer/input');
        const validate = (answer: string): string | true => printable(check?.(answer.trim()) ?? '') || true;
        return (await input({ message, default: initial && printable(initial), validate }, streams)).trim();
      }),

    pickOne: (question, choices, initial) =>
      ask(question, async (message, streams) =>
        (await import('./pick.js')).pickOne({ message, choices, initial }, streams),
      ),

    pickMany: (question, choices, initial = []) =>
      ask(
        question,
        async (message, streams, goBack) =>
          (await import('./pick.js')).pickMany({ message, choices, initial, goBack }, streams),
        true,
      ),

    rank: (board) =>
      ask(board.title, async (_, streams) => (await import('./board.js')).rankOnBoard(board, streams), true),

    review: (sheet) => inTerminal(sheet.title, async () => (await import('./sheet.js')).reviewSheet(sheet, VANISHES)),

    browse: (overview) =>
      inTerminal(overview.title, async () => (await import('./overview.js')).browseLists(overview, VANISHES)),
  };
}

export const createPrompts = (): Prompts => promptsBy(askAlone);

export const askSecret = (question: string): Promise<Result<string>> => createPrompts().secret(question);
