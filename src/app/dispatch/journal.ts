import type { Approval, HigherTier, Needs, Run, RunOrder, RunStatus } from '../../ports/index.js';
import { clipped, oneLine } from './text.js';

const LONGEST_LOG_ENTRY = 100_000;
const TICK_MS = 500;

/** A run's status as its supervisor keeps it, and the approvals that its harness waits for. */
export class Journal {
  order: RunOrder;
  readonly declined: string[] = [];
  /** For the report. */
  readonly notes: string[] = [];
  readonly #ports: Needs<'clock' | 'runs'>;
  readonly #waiting = new Map<number, (isApproved: boolean) => void>();
  #status: RunStatus;
  #saved: RunStatus;
  #approvals = 0;
  #isSilent = false;
  #isBusy = false;

  constructor(ports: Needs<'clock' | 'runs'>, { order, status }: Run) {
    this.#ports = ports;
    this.order = order;
    this.#status = this.#saved = status;
  }

  get status(): RunStatus {
    return this.#status;
  }

  /** Each change is a sign of life. */
  update(change: Partial<RunStatus>): void {
    this.#status = { ...this.#status, ...change, activeAt: this.#ports.clock.now(), silentSeconds: 0 };
    this.#isSilent = false;
  }

  /** A harness that streams gives a sign of life with each token, and most need no saving. */
  noteActivity(): void {
    if (this.#status.silentSeconds !== 0) this.update({});
    else this.#isSilent = false;
  }

  /** Counts the seconds without a sign of life, until the returned function is called. */
  countSilence(): () => void {
    const tick = (): void => {
      const silentSeconds = (this.#status.silentSeconds ?? 0) + TICK_MS / 1000;
      if (this.#isSilent && !this.#isBusy && this.#waiting.size === 0)
        this.#status = { ...this.#status, silentSeconds };
      this.#isSilent = true;
      stop = this.#ports.clock.after(TICK_MS, tick);
    };
    let stop = this.#ports.clock.after(TICK_MS, tick);
    return () => stop();
  }

  /** Work of sonata's own, which has its own time limit, is no stall. */
  async whileBusy<A>(work: Promise<A>): Promise<A> {
    this.#isBusy = true;
    return work.finally(() => (this.#isBusy = false));
  }

  /** Later calls and outcomes count under this tier. */
  moveUp({ tier, alias }: HigherTier): void {
    if (tier === this.order.tier) return;
    this.note(`escalated to ${this.order.role}-${tier}`);
    this.order = { ...this.order, tier, alias };
    this.update({ tier });
  }

  note(text: string): void {
    this.notes.push(text);
    this.log(`== ${text}`);
  }

  log(text: string): void {
    this.#ports.runs.appendLog(this.order.id, clipped(text, LONGEST_LOG_ENTRY));
  }

  ask(approval: Approval): Promise<boolean> {
    if (this.order.trial) {
      this.log(`declined, as in any trial: ${oneLine(approval.text, 300)}`);
      return Promise.resolve(false);
    }
    const number = ++this.#approvals;
    const text = approval.changesConfig ? `${approval.text}\n(this changes a sonata config)` : approval.text;
    this.update({ approvals: [...this.#status.approvals, { number, kind: approval.kind, text }] });
    return new Promise((resolve) => this.#waiting.set(number, resolve));
  }

  /** Says no to whatever still waits, on nobody's word. */
  withdrawApprovals(): void {
    for (const { number } of this.#status.approvals) this.#resolve(number, false);
  }

  /** Passes answers on and saves the status. Gives whether the run has been cancelled. */
  async exchange(): Promise<boolean> {
    const { runs } = this.#ports;
    const { answers, isCancelled } = await runs.inbox(this.order.id);
    for (const { number, text } of this.#status.approvals) {
      const isApproved = answers.get(number);
      if (isApproved === undefined || isCancelled) continue;
      this.log(`${isApproved ? 'approved' : 'declined'}: ${oneLine(text, 300)}`);
      if (!isApproved) this.declined.push(clipped(text, 1000));
      this.#resolve(number, isApproved);
    }
    if (this.#saved !== this.#status) await runs.save(this.order.id, (this.#saved = this.#status));
    return isCancelled;
  }

  #resolve(number: number, isApproved: boolean): void {
    this.update({ approvals: this.#status.approvals.filter((approval) => approval.number !== number) });
    this.#waiting.get(number)?.(isApproved);
    this.#waiting.delete(number);
  }
}
