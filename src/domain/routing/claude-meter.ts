import type { ClaudeCall, ClaudeCallKind, Needs, Usage } from '../../ports/index.js';
import { modelIn } from '../known/model-facts.js';
import { searchFeesUsd } from '../known/search-fees.js';
import { toNanos } from '../money/amounts.js';
import { NO_USAGE, promptTokens, ratesAt, valueAt } from '../money/pricing.js';
import type { Caller } from './context.js';
import type { Handover } from './handover.js';
import { RecentMap } from './recent-map.js';

const CONVERSATIONS = 5000;
const LONGEST_MODEL = 200;
/** The calls that may wait for a ledger that cannot be written. Past that the oldest are dropped, and a crash loses all. */
export const MOST_WAITING = 5000;
/** Writing this many takes a few milliseconds, in which a router can do nothing else. */
const CALLS_PER_WRITE = 100;
const GATHER_MS = 25;
const RETRY_MS = 3000;

/** What was counted of a request that Claude answered. */
export interface ClaudeReply extends Pick<ClaudeCall, 'startedAt' | 'model' | 'usage' | 'isEstimated'> {
  readonly kind: Exclude<ClaudeCallKind, 'handover'>;
  readonly searches?: number;
  /** It calls a tool that edits a file. */
  readonly isEdit?: boolean;
  /** For a relay. */
  readonly handover?: Handover;
}

type Payer = Pick<ClaudeCall, 'model' | 'billing'>;
type Waiting = Payer & Omit<ClaudeReply, 'kind'> & Pick<ClaudeCall, 'kind'> & { readonly who: Who };
type Who = Pick<Caller, 'token' | 'directory' | 'session'>;

/** Counts Claude's own calls, after they have ended. It never fails, and nothing waits for it. */
export class ClaudeMeter {
  /** The main threads and agents that run on Claude. */
  readonly #payers = new RecentMap<string, Payer>(CONVERSATIONS);
  readonly #waiting: Waiting[] = [];
  #cancelTimer: (() => void) | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly ports: Needs<'catalog' | 'clock' | 'configFiles' | 'sessions' | 'store'>) {}

  count(caller: Caller, { handover, isEdit, ...reply }: ClaudeReply): void {
    if (isEdit && caller.session !== undefined)
      void this.ports.sessions.noteEdit?.(caller.session, this.ports.clock.now());
    const payer: Payer = {
      model: reply.model.slice(0, LONGEST_MODEL),
      billing: caller.claudeCredential?.isSubscription ? 'covered' : 'priced',
    };
    if (reply.kind === 'main' || reply.kind === 'subagent')
      this.#payers.set(`${caller.session ?? ''} ${caller.agent ?? ''}`, payer);
    this.#add(caller, { ...reply, ...payer });
    if (handover) this.countHandover(caller, handover);
  }

  /** Where Claude started the agent, it wrote the brief, and took both the brief and the report into its prompt. */
  countHandover(caller: Caller, { brief, report }: Handover): void {
    const payer = this.#payers.get(`${caller.session ?? ''} ${caller.parentAgent ?? ''}`);
    if (!payer || caller.agent === undefined || caller.run || brief + report === 0) return;
    const usage: Usage = { ...NO_USAGE, output: brief, cacheWrite: brief + report };
    this.#add(caller, { ...payer, kind: 'handover', startedAt: this.ports.clock.now(), usage, isEstimated: true });
  }

  /** One last try at what is waiting. */
  async finish(): Promise<void> {
    while ((await this.#writeInTurn()) && this.#waiting.length > 0);
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
  }

  #add({ token, directory, session }: Caller, call: Omit<Waiting, 'who'>): void {
    if (!this.ports.store.recordClaudeCalls) return;
    if (this.#waiting.push({ ...call, who: { token, directory, session } }) > MOST_WAITING) this.#waiting.shift();
    this.#writeAfter(GATHER_MS);
  }

  #writeAfter(ms: number): void {
    this.#cancelTimer ??= this.ports.clock.after(ms, () => {
      void this.#writeInTurn().then((isWritten) => {
        this.#cancelTimer = undefined;
        if (this.#waiting.length > 0) this.#writeAfter(isWritten ? GATHER_MS : RETRY_MS);
      });
    });
  }

  #writeInTurn(): Promise<boolean> {
    // Calls that make a port throw would do so again, so they are dropped.
    return (this.#writing = this.#writing.then(() => this.#write()).catch(() => true));
  }

  async #write(): Promise<boolean> {
    const batch = this.#waiting.splice(0, CALLS_PER_WRITE);
    if (batch.length === 0) return true;
    const calls = await Promise.all(batch.map((call) => this.#priced(call)));
    if ((await this.ports.store.recordClaudeCalls?.(calls))?._tag !== 'Left') return true;
    this.#waiting.unshift(...batch);
    this.#waiting.splice(0, this.#waiting.length - MOST_WAITING);
    return false;
  }

  async #priced({ who, searches = 0, ...call }: Waiting): Promise<ClaudeCall> {
    const { model, usage, startedAt, billing } = call;
    const price = modelIn((await this.ports.catalog.models())?.providers.get('anthropic'), model)?.price;
    const rates = price && ratesAt({ source: 'catalog', price }, startedAt, promptTokens(usage));
    const { amount, unpricedTokens } = valueAt(rates, usage);
    const fees = rates ? toNanos(searchFeesUsd(model, searches)) : 0;
    const cost = { priced: 0, covered: 0, [billing]: amount + fees, unpricedTokens };
    return { ...call, cost, session: who.session, project: await this.#projectOf(who) };
  }

  /** A session's id names a project as surely as a folder does, so both need the token. */
  async #projectOf({ token, session, directory }: Who): Promise<string | undefined> {
    if (token !== 'valid') return undefined;
    const recorded = session === undefined ? undefined : await this.ports.sessions.find(session);
    const folder = recorded?.directory ?? directory;
    return folder === undefined ? undefined : this.ports.configFiles.mainRoot(folder);
  }
}
