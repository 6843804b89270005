import type { RefusedRequest, Tier } from '../../ports/index.js';
import type { ModelListing } from '../classifier/ask-classifier.js';
import type { Line } from '../judge/transcript.js';
import type { CostReports } from '../money/bill.js';
import type { AverageUsage } from '../money/estimates.js';
import { WaitingLine } from '../money/waiting-line.js';
import { CountedPrompts } from './counted-prompts.js';
import { CoolDowns, type KeyedRoute } from './cool-downs.js';
import type { Pace } from './pace.js';
import { Quotas } from './quotas.js';
import { RecentMap } from './recent-map.js';
import type { Streak } from './repeats.js';
import type { Calibration } from './request-size.js';
import type { Affinity } from './tier-walk.js';

const CONVERSATIONS = 5000;
const MODELS = 1000;
/** In characters. */
const KEPT_WORDS = 4_000_000;
const REFUSALS = 20;

/** Where a conversation is at home, and why. */
export interface Home extends Pick<Affinity, 'candidate' | 'key'> {
  readonly servedAt: number;
  /** A better candidate did badly at this very conversation, which stays here until then. */
  readonly staysUntil?: number;
  /** It came here because a gateway failed under it. */
  readonly wasFailed?: boolean;
}

export interface Whereabouts {
  readonly home?: Home;
  /** Its last request was moved by a bad reply. */
  readonly hasSlipped?: boolean;
}

export interface Conversation extends Whereabouts {
  /** The candidate that answered last, whose count the calibration is. */
  readonly servedBy?: string;
  readonly calibration?: Calibration;
  /** Its last request was refused as too long, so the next one is the client's attempt to compact it. */
  readonly wasToldToCompact?: boolean;
  readonly streak?: Streak;
  /** The candidates that it has been moved off during that streak. */
  readonly avoided?: readonly string[];
}

export interface ModelState {
  readonly costReports?: CostReports;
  readonly average?: AverageUsage;
  /** The largest prompt that it has answered, in tokens. */
  readonly mostTaken?: number;
  /** The estimate of the largest prompt that it has taken without giving a count of it. */
  readonly mostUncounted?: number;
  /** The last conversation that it refused with no reason given, and that was taken to be too long. */
  readonly outgrownIn?: string;
}

/** What a router has learned while running. A restart may lose all of it: what must last is also in the ledger. */
export class RouterState {
  readonly coolDowns = new CoolDowns();
  /** A gateway whose search is broken may still serve ordinary turns. */
  readonly searchCoolDowns = new CoolDowns();
  /** Nor need a model that fails as the judge fail as an agent. */
  readonly judgeCoolDowns = new CoolDowns();
  readonly line = new WaitingLine();
  readonly countedPrompts = new CountedPrompts();
  readonly paces = new RecentMap<string, Pace>(MODELS);
  readonly quotas = new Quotas();
  readonly conversations = new RecentMap<string, Conversation>(CONVERSATIONS);
  /** By route identity. */
  readonly models = new RecentMap<string, ModelState>(MODELS);
  /** What the user said in each conversation before it was compacted, for the judge. */
  readonly compactedWords = new RecentMap<string, readonly Line[]>(KEPT_WORDS, (lines) => JSON.stringify(lines).length);
  /** The task that each agent works for. */
  readonly tasks = new RecentMap<string, string>(CONVERSATIONS);
  /** A call that each agent has been given to run, and has not reported on. */
  readonly runningCalls = new RecentMap<string, string | undefined>(CONVERSATIONS);
  /** The Claude model of each session's main thread. */
  readonly sessionModels = new RecentMap<string, string>(CONVERSATIONS);
  /** The sessions in which a tier has stood in for Claude, and whose history does not yet say that Claude is back. */
  readonly stoodIn = new RecentMap<string, true>(CONVERSATIONS);
  /** By conversation. Requests that arrive together wait for the same decision. */
  readonly chosenTiers = new RecentMap<string, Promise<Tier>>(CONVERSATIONS);
  /** By a review's conversation: how many calls of the change each model key answered. */
  readonly authors = new RecentMap<string, Promise<ReadonlyMap<string, number>>>(CONVERSATIONS);
  /** By session and agent: the models that have answered it. */
  readonly agentModels = new RecentMap<string, readonly string[]>(CONVERSATIONS);
  /** What each classifier's URL lists. */
  readonly decisionModels = new RecentMap<string, ModelListing>(MODELS);
  readonly refused: RefusedRequest[] = [];
  /** The key with which each endpoint last answered. */
  readonly #acceptedKeys = new RecentMap<string, string>(MODELS);

  accept({ route, key = '' }: KeyedRoute): void {
    this.#acceptedKeys.set(route.target.baseUrl, key);
  }

  isAccepted({ route, key = '' }: KeyedRoute): boolean {
    return this.#acceptedKeys.get(route.target.baseUrl) === key;
  }

  learn(identity: string, learned: ModelState): void {
    this.models.set(identity, { ...this.models.get(identity), ...learned });
  }

  /** A gateway that has once named a cost may do so again. */
  noteCostReport(identity: string, reportedUsd: number | undefined): void {
    const before = this.models.get(identity)?.costReports;
    if (before === 'charged' || (before === 'zero' && !reportedUsd)) return;
    if (reportedUsd === undefined) this.learn(identity, { costReports: 'none' });
    else this.learn(identity, { costReports: reportedUsd > 0 ? 'charged' : 'zero' });
  }

  noteRefusal(refusal: RefusedRequest): void {
    if (this.refused.push(refusal) > REFUSALS) this.refused.shift();
  }
}
