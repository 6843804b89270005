import { isatty } from 'node:tty';
import { right } from 'fp-ts/lib/Either.js';
import type { Prompts, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { printable, processTerminal } from '../terminal/terminal.js';

// Standard output is for a command's result, which may be JSON.
const STAYS = { output: process.stderr };
const VANISHES = { ...STAYS, clearPromptOnDone: true };

async function answerOf<Answer>(prompt: Promise<Answer>): Promise<Result<Answer>> {
  try {
    return right(await prompt);
  } catch (error) {
    if (error instanceof Error && error.name === 'ExitPromptError')
      return fail('interrupted', 'Interrupted. Nothing was written.');
    throw error;
  }
}

export async function askSecret(question: string): Promise<Result<string>> {
  const { default: password } = await import('@inquirer/password');
  return answerOf(password({ message: printable(question), mask: true }, STAYS));
}

const isInteractive = (): boolean => isatty(0) && isatty(2);

const noTerminal = (question: string): Promise<Result<never>> =>
  Promise.resolve(
    fail('bad-input', `There is no terminal in which to ask "${question}". Run this in one, or see --help for flags.`),
  );

const ask = <Answer>(question: string, prompt: (message: string) => Promise<Answer>): Promise<Result<Answer>> =>
  isInteractive() ? answerOf(prompt(printable(question))) : noTerminal(question);

export function createPrompts(): Prompts {
  return {
    get isInteractive() {
      return isInteractive();
    },
    say: processTerminal().warn,
    secret: (question) => (isInteractive() ? askSecret(question) : noTerminal(question)),

    confirm: (question, initial) =>
      ask(question, async (message) =>
        (await import('@inquirer/confirm')).default({ message, default: initial }, STAYS),
      ),

    text: (question, { initial, check } = {}) =>
      ask(question, async (message) => {
        const { default: input } = await import('@inquirer/input');
        const validate = (answer: string): string | true => printable(check?.(answer.trim()) ?? '') || true;
        return (await input({ message, default: initial && printable(initial), validate }, STAYS)).trim();
      }),

    pickOne: (question, choices, initial) =>
      ask(question, async (message) => (await import('./pick.js')).pickOne({ message, choices, initial }, STAYS)),

    pickMany: (question, choices, initial = []) =>
      ask(question, async (message) => (await import('./pick.js')).pickMany({ message, choices, initial }, STAYS)),

    rank: (board) => ask(board.title, async () => (await import('./board.js')).rankOnBoard(board, STAYS)),

    browse: (overview) =>
      ask(overview.title, async () => (await import('./overview.js')).browseLists(overview, VANISHES)),
  };
}
