// What init, reset and uninstall share: a list of changes that is shown whole, agreed to, and only then made.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

export interface Change {
  readonly action: 'create' | 'update' | 'delete';
  readonly path: string;
  /** Which part of the file, where its path does not say. */
  readonly what?: string;
}

export interface PendingChange extends Change {
  /** Absent when another change of the plan brings this one about. */
  readonly make?: () => Promise<Result<unknown>>;
}

/** The command line's part in a plan. */
export interface Host<Summary> {
  readonly show: (summary: Summary) => void;
  /** Runs `work` with Ctrl-C held off. */
  readonly uninterrupted: <A>(work: () => Promise<A>) => Promise<A>;
}

interface Consent {
  readonly command: 'init' | 'reset';
  /** `--yes` was given. */
  readonly isGiven: boolean;
  readonly question: string;
  readonly initial: boolean;
}

export const initConsent = (isGiven: boolean): Consent => ({
  command: 'init',
  isGiven,
  question: 'Write all this?',
  initial: true,
});

export const described = (changes: readonly PendingChange[]): Change[] =>
  changes.map(({ action, path, what }) => ({ action, path, what }));

async function makeAll(changes: readonly PendingChange[], command: string): Promise<Result<void>> {
  for (const [index, { make }] of changes.entries()) {
    const made = await make?.();
    if (!made || !isLeft(made)) continue;
    const state = index === 0 ? 'Nothing was changed.' : `Correct that, and \`sonata ${command}\` will do the rest.`;
    return fail(made.left.kind, `${made.left.message}\n${state}`);
  }
  return right(undefined);
}

export async function askConsent(
  { prompts }: Needs<'prompts'>,
  { isGiven, question, initial }: Omit<Consent, 'command'>,
): Promise<Result<void>> {
  if (isGiven) return right(undefined);
  if (!prompts.isInteractive)
    return fail('bad-input', 'Nothing was changed: there is no terminal to ask in. Add --yes to go ahead.');
  const isAgreed = await prompts.confirm(question, initial);
  if (isLeft(isAgreed)) return isAgreed;
  return isAgreed.right ? right(undefined) : fail('conflict', 'Nothing was changed.');
}

export async function carryOut<Summary>(
  ports: Needs<'prompts' | 'setupFiles'>,
  host: Host<Summary>,
  { summary, changes }: { readonly summary: Summary; readonly changes: readonly PendingChange[] },
  consent: Consent,
): Promise<Result<void>> {
  for (const { path } of changes.filter(({ action }) => action !== 'delete')) {
    const writable = await ports.setupFiles.checkWritable(path);
    if (isLeft(writable)) return writable;
  }
  host.show(summary);
  if (changes.length === 0) return right(undefined);
  const agreed = await askConsent(ports, consent);
  return isLeft(agreed) ? agreed : host.uninterrupted(() => makeAll(changes, consent.command));
}
