import { pinnedLevel } from '../../domain/config/effort.js';
import type { CallRecord } from '../../domain/money/bill.js';
import { describeCause } from '../../domain/routing/causes.js';
import type {
  AttemptOutcome,
  HarnessEvent,
  HarnessHost,
  HarnessOutcome,
  HarnessTask,
  Needs,
} from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { ConfigWatch } from './config-watch.js';
import { withoutSecrets } from './environment.js';
import type { Journal } from './journal.js';
import { estimatesOf, likelyEstimatesOf, NO_OPEN_CALLS, openCallsAfter } from './open-calls.js';
import { afterAwake } from './poll.js';
import { newCallId, openCall, recordCall, routedCalls, type CallId } from './record-call.js';
import { departures, LONGEST_REPORT } from './report.js';
import { RetryWatch } from './retry-watch.js';
import { moneyRefusal, type Runner, type RunnerPorts } from './runner.js';
import { SilenceWatch } from './silence-watch.js';
import { clipped, oneLine } from './text.js';

export type AttemptPorts = RunnerPorts & Needs<'supervisors' | 'workTrees'>;

/** Others spend against the same caps. */
const CAP_CHECK_MS = 2000;
/** What a harness gets to stop by protocol. */
const STOP_WITHIN_MS = 8000;
/** Output that comes this near a run's end may be all that its harness ever shows. */
const LAST_WORDS_SECONDS = 5;

export interface Stop {
  readonly kind: 'cancelled' | 'money' | 'retrying' | 'silent' | 'timed-out' | 'unanswered';
  readonly message: string;
}

export interface AttemptResult {
  readonly outcome: HarnessOutcome;
  /** Why sonata stopped it, if it did. */
  readonly stop?: Stop;
  /** How what ran differs from what was asked for. */
  readonly departures: readonly string[];
  readonly isUsageUnseen: boolean;
  /** Its model answered, and has not failed since. */
  readonly isReached: boolean;
  /** How the last of its calls through the router ended, of those that were left to end. */
  readonly lastCall?: AttemptOutcome;
  /** The longest silence before its model's first answer, if that says how soon it answers. */
  readonly silentSeconds?: number;
}

/** When an attempt gives way to the next candidate. */
export interface GivingWay {
  /** How long it may be silent before its model's first answer. */
  readonly patienceSeconds: number;
  /** If no other candidate is ready, this one is left to retry or to think. */
  readonly isOtherReady: () => Promise<boolean>;
  readonly mayHaveChangedFiles: () => Promise<boolean>;
}

/** One candidate's go at a run's task. */
export class Attempt implements HarnessHost {
  readonly #abort = new AbortController();
  readonly signal = this.#abort.signal;
  readonly #ports: AttemptPorts;
  readonly #journal: Journal;
  readonly #runner: Runner;
  readonly #timers = new Map<string, () => void>();
  readonly #configs: ConfigWatch;
  readonly #retries: RetryWatch;
  readonly #silence: SilenceWatch;
  readonly #givingWay: GivingWay;
  /** Of the calls in flight, oldest first. */
  #callIds: CallId[] = [];
  #prompt = '';
  #ledger = Promise.resolve();
  #running?: Extract<HarnessEvent, { type: 'running' }>;
  #stop?: Stop;
  #open = NO_OPEN_CALLS;
  #isOver = false;

  constructor(ports: AttemptPorts, journal: Journal, runner: Runner, givingWay: GivingWay) {
    this.#givingWay = givingWay;
    this.#silence = new SilenceWatch(ports.clock, givingWay.patienceSeconds);
    this.#retries = new RetryWatch(ports.clock);
    this.#ports = ports;
    this.#journal = journal;
    this.#runner = runner;
    this.#configs = new ConfigWatch(ports, journal, this.signal, runner.harness.usage === 'unobserved');
  }

  emit(event: HarnessEvent): void {
    const journal = this.#journal;
    const before = this.#open;
    // The router records its own calls, whole or cut off.
    if (this.#runner.harness.usage !== 'router') this.#open = openCallsAfter(before, event, this.signal.aborted);
    if (event.type === 'usage')
      this.#record({ outcome: 'answered', usage: event.usage, isEstimated: false, reportedUsd: event.reportedUsd });
    if (this.#isOver) return;
    if (this.#open !== before) this.#noteOpenCalls();
    this.#configs.note(event);
    journal.noteActivity();
    this.#silence.note(event);
    const message = this.#retries.note(event);
    if (message) void this.#stopRetries(message);
    if (event.type === 'running') {
      this.#running = event;
      journal.update({ ranInstead: event.modelId === this.#runner.route.id ? undefined : event.modelId });
    } else if (event.type === 'step') {
      journal.log(`> ${oneLine(event.text, 1000)}`);
      journal.update({ step: oneLine(event.text, 200) });
    } else if (event.type === 'message' && event.text.trim()) {
      journal.log(event.text.trim());
      journal.update({ lastMessage: clipped(event.text.trim(), LONGEST_REPORT) });
    }
  }

  readonly approve: HarnessHost['approve'] = (approval) => {
    if (this.signal.aborted || this.#isOver) return Promise.resolve(false);
    this.#silence.hasAnswered = true;
    return this.#configs.follow(approval, this.#journal.ask(approval));
  };

  /** Resolves when none of its processes is left and its calls are in the ledger. */
  async run(task: Omit<HarnessTask, 'modelId' | 'level'>, cancelled: AbortSignal): Promise<AttemptResult> {
    const { candidate, harness, route } = this.#runner;
    const level = pinnedLevel(candidate);
    const startedAt = this.#ports.clock.now();
    this.#prompt = task.prompt;
    const cancel = (): void => this.#halt({ kind: 'cancelled', message: 'cancelled' });
    cancelled.addEventListener('abort', cancel);
    this.#limitTime();
    // The router holds its own calls to the caps.
    if (harness.usage === 'per-call') this.#watchCaps();

    const givenUp = new Promise<HarnessOutcome>((resolve) =>
      this.signal.addEventListener('abort', () =>
        this.#after('stop', STOP_WITHIN_MS, () => resolve({ kind: 'cancelled' })),
      ),
    );
    const emit = (event: HarnessEvent): void =>
      this.emit('text' in event ? { ...event, text: withoutSecrets(event.text, task.env) } : event);
    const host = { signal: this.signal, approve: this.approve, emit };
    await this.#configs.start();
    this.#silence.start((message) => void this.#stopSilence(message));
    const ran = harness.run({ ...task, modelId: route.id, level }, host);
    const outcome = await Promise.race([ran, givenUp]).catch((error: unknown): HarnessOutcome => ({
      kind: 'failed',
      message: messageOf(error),
    }));

    this.#silence.end();
    await this.#configs.finish();
    this.#isOver = true;
    this.#retries.end();
    cancelled.removeEventListener('abort', cancel);
    for (const clear of this.#timers.values()) clear();
    this.#journal.withdrawApprovals();
    await this.#ports.supervisors.sweep(this.#journal.order.id);
    if (this.#stop && outcome.kind !== 'finished')
      for (const usage of estimatesOf(this.#open, task.prompt))
        this.#record({ outcome: 'abandoned', usage, isEstimated: true });
    await this.#ledger;
    this.#journal.update({ openCalls: undefined });
    let lastCall;
    if (harness.usage === 'router') {
      // The router sends the nearest level that the model has, or none, and the harness never hears of it.
      const calls = await routedCalls(this.#ports, this.#journal, this.#runner, startedAt);
      const changed = calls.find((call) => call.outcome === 'answered' && call.sentLevel !== level);
      if (changed) this.#running = { type: 'running', modelId: route.id, level: changed.sentLevel };
      lastCall = calls.find((call) => call.outcome !== 'abandoned')?.outcome;
      // The harness hears of most failures only as an overloaded router.
      if (this.#stop?.kind === 'retrying' && lastCall && lastCall !== 'answered')
        this.#stop = { ...this.#stop, message: `${this.#stop.message} (${describeCause(lastCall)})` };
    }
    const isUsageUnseen =
      harness.usage === 'unobserved' ||
      (harness.usage === 'per-call' && !this.#open.lastCounted && outcome.kind === 'finished');
    if (isUsageUnseen) this.#journal.update({ isCostUnknown: true });
    const hasRun = this.#running !== undefined || outcome.kind === 'finished';
    const departed = hasRun ? departures(route.name, route.id, level, this.#running) : [];
    const shown =
      outcome.kind === 'failed' ? { ...outcome, message: withoutSecrets(outcome.message, task.env) } : outcome;
    const hasGivenWay = this.#stop?.kind === 'retrying' || this.#stop?.kind === 'silent';
    // What a declared harness prints may be its own errors.
    const isReached = harness.usage !== 'unobserved' && !hasGivenWay && this.#retries.isReached;
    const { hasAnswered, longestSeconds, secondsSinceAnswer } = this.#silence;
    const showsItsWork = !harness.mayWorkUnseen || secondsSinceAnswer >= LAST_WORDS_SECONDS;
    const isTimed = hasAnswered && showsItsWork && (isReached || outcome.kind === 'finished') && !this.#stop;
    const silentSeconds = isTimed ? longestSeconds : undefined;
    return {
      outcome: shown,
      stop: this.#stop,
      departures: departed,
      isUsageUnseen,
      isReached,
      lastCall,
      silentSeconds,
    };
  }

  #after(name: string, ms: number, action: () => void): void {
    if (!this.#isOver) this.#timers.set(name, afterAwake(this.#ports.clock, ms, action));
  }

  #halt(stop: Stop): void {
    this.#stop ??= stop;
    this.#abort.abort();
    this.#journal.withdrawApprovals();
  }

  async #stopRetries(message: string): Promise<void> {
    // A trial would rather try again later than count an outage in a model's time.
    const isTrial = this.#journal.order.trial !== undefined;
    const mayGiveWay = isTrial || (await this.#givingWay.isOtherReady().catch(() => false));
    if (mayGiveWay && !this.#isOver && !this.#retries.isReached) this.#halt({ kind: 'retrying', message });
  }

  async #stopSilence(message: string): Promise<void> {
    if (!(await this.#givingWay.isOtherReady().catch(() => false))) return;
    // Where a harness tells of each tool call, a change without one is somebody else's.
    if (this.#runner.harness.usage === 'unobserved' && (await this.#givingWay.mayHaveChangedFiles().catch(() => true)))
      return;
    const isPaused = this.#journal.status.approvals.length > 0;
    if (this.#silence.isOverdue && !isPaused && !this.#isOver) this.#halt({ kind: 'silent', message });
  }

  #limitTime(): void {
    const seconds = this.#journal.order.settings.runTimeoutSeconds;
    this.#after('limit', seconds * 1000, () => {
      const isPaused = this.#journal.status.approvals.length > 0;
      const message = `stopped after [run] run_timeout_seconds = ${seconds}${isPaused ? ', with an approval unanswered' : ''}`;
      this.#halt({ kind: isPaused ? 'unanswered' : 'timed-out', message });
    });
  }

  #watchCaps(): void {
    this.#after('caps', CAP_CHECK_MS, () => {
      this.#checkMoney(() => moneyRefusal(this.#ports, this.#runner));
      this.#watchCaps();
    });
  }

  #record(call: CallRecord): void {
    const id = this.#callIds.shift() ?? newCallId(this.#ports);
    this.#checkMoney(() => recordCall(this.#ports, this.#journal, this.#runner, id, call));
  }

  /** In turn with the rows, so that a call leaves the status only once it is in the ledger. */
  #noteOpenCalls(): void {
    if (this.#runner.harness.usage !== 'per-call') return;
    const calls = likelyEstimatesOf(this.#open, this.#prompt).map((usage, at) => ({
      usage,
      id: this.#callIds[at] ?? newCallId(this.#ports),
    }));
    this.#callIds = calls.map(({ id }) => id);
    this.#checkMoney(async () => {
      const priced = calls.map(({ id, usage }) => openCall(this.#ports, this.#journal, this.#runner, id, usage));
      this.#journal.update({ openCalls: await Promise.all(priced) });
      return undefined;
    });
  }

  /** One at a time, so that rows keep their order. */
  #checkMoney(check: () => Promise<string | undefined>): void {
    this.#ledger = this.#ledger.then(async () => {
      const message = await check().catch(messageOf);
      if (message) this.#halt({ kind: 'money', message });
    });
  }
}
