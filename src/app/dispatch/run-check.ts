import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { CheckResult, Config, Needs, RunCheck } from '../../ports/index.js';
import { harnessEnvironment, withoutSecrets, type Environment } from './environment.js';
import { isSetup, isTest } from './file-kinds.js';
import type { Journal } from './journal.js';
import { afterAwake } from './poll.js';
import { CANCELLED, type Ending } from './report.js';
import { abridged, listed, oneLine } from './text.js';

export interface Checking {
  readonly check: RunCheck;
  readonly config: Config;
  readonly env: Environment;
  readonly journal: Journal;
  readonly cancelled: AbortSignal;
}

const COMMAND_NOT_FOUND = 127;

/** Those of `changed` that may decide what the check says. */
export function partsOfCheck(command: string, changed: readonly string[] = []): string[] {
  const words = command.split(/[\s;&|()<>='"]+/).map((word) => word.replace(/^\.\//, ''));
  return changed.filter((path) => isTest(path) || isSetup(path) || words.includes(path));
}

const unchecked = (cause: string): Ending => ({ state: 'FAILED', notes: [`not checked: ${cause}`] });

/** Asked each time, since each time the command runs other code that a model wrote. */
async function refusalOf(
  { clock }: Needs<'clock'>,
  { check, journal, cancelled }: Checking,
  touched: readonly string[],
): Promise<Ending | undefined> {
  const warning = touched.length > 0 ? `. The model changed ${listed(abridged(touched))}` : '';
  const text = `${check.command}\n(the run's check, outside any sandbox${warning})`;
  const wait = { isOver: false };
  const withdraw = (): void => {
    wait.isOver = true;
    journal.withdrawApprovals();
  };
  const dropLimit = afterAwake(clock, journal.order.settings.runTimeoutSeconds * 1000, withdraw);
  cancelled.addEventListener('abort', withdraw);
  const isApproved = await journal.ask({ kind: 'command', text });
  dropLimit();
  cancelled.removeEventListener('abort', withdraw);
  return isApproved ? undefined : unchecked(wait.isOver ? 'its approval went unanswered' : 'the check was declined');
}

/** Gives the check's verdict, or how the run ends without one. */
export async function runCheck(
  ports: Needs<'checks' | 'clock' | 'supervisors'>,
  checking: Checking,
  touched: readonly string[],
): Promise<Either<Ending, CheckResult>> {
  const { check, journal, cancelled } = checking;
  const { id, worktree, directory, settings } = journal.order;
  const { command } = check;
  const refusal = check.needsApproval && !cancelled.aborted ? await refusalOf(ports, checking, touched) : undefined;
  if (cancelled.aborted) return left(CANCELLED);
  if (refusal) return left(refusal);

  const env = harnessEnvironment(checking.env, id);
  const keyVariables = [...checking.config.gateways.values()].flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  const where = {
    directory: worktree?.directory ?? directory,
    env,
    keyVariables,
    timeoutSeconds: settings.runTimeoutSeconds,
  };
  journal.log(`== check: ${command}`);
  journal.update({ step: `check: ${oneLine(command, 200)}` });
  const ran = await journal.whileBusy(ports.checks.run({ command, ...where }, cancelled));
  await ports.supervisors.sweep(id);
  const result = { ...ran, output: withoutSecrets(ran.output, checking.env) };
  journal.log(`${result.output.trimEnd()}\n== check ${result.state}`.trimStart());
  if (result.state === 'cancelled') return left(CANCELLED);
  // A mistyped check would otherwise be paid for in every tier.
  if (result.exitCode === COMMAND_NOT_FOUND && touched.length === 0)
    return left(unchecked(`the check's command was not found: ${oneLine(result.output, 300)}`));
  return right(result);
}
