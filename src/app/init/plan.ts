import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import type {
  Config,
  ConfigDraft,
  ConfigEdit,
  ListedModel,
  Listing,
  LocalServer,
  Needs,
  Result,
  Role,
  RoleTiers,
  Scope,
  SetupPaths,
  Tier,
} from '../../ports/index.js';
import type { PendingChange } from './changes.js';
import type { Findings } from './guidance.js';
import type { HarnessModel } from './harness-models.js';
import type { ProviderChoice } from './provider-choice.js';

export type InitPorts = Needs<
  | 'agentFiles'
  | 'catalog'
  | 'classifier'
  | 'clientSettings'
  | 'clock'
  | 'configEditor'
  | 'configFiles'
  | 'credentials'
  | 'logins'
  | 'harnesses'
  | 'modelLists'
  | 'prompts'
  | 'routerProcess'
  | 'setupFiles'
  | 'store'
>;

export type Placement = Scope | 'skip';

/** What the command line says, and then the screen. A step takes a default for what it leaves out. */
export interface InitRequest {
  readonly directory: string;
  readonly yes?: boolean;
  readonly scope?: Scope;
  /** Presets, or `name=url`. */
  readonly providers?: readonly string[];
  /** `gateway=VARIABLE`. */
  readonly keyVariables?: readonly string[];
  /** `gateway=sonata`, `codex` or `opencode`. */
  readonly credentialSources?: readonly string[];
  readonly pipedKey?: { readonly gateway: string; readonly text: string };
  readonly models?: readonly string[];
  /** Taken as written, though no list has them. */
  readonly unlistedModels?: readonly string[];
  /** `harness`, `harness/provider` or `harness/id`. */
  readonly harnessModels?: readonly string[];
  /** The keys of models to remove. */
  readonly drop?: readonly string[];
  readonly roles?: readonly Role[];
  readonly rankings?: Readonly<Partial<Record<Tier, readonly string[]>>>;
  readonly reproposeTiers?: boolean;
  /** `typesafe`, `openrouter`, a URL, or `off`. */
  readonly autoRoute?: string;
  /** `key`, `key@effort` or `off`. */
  readonly judge?: string;
  /** Each an agent's name, or `off`. */
  readonly explore?: string;
  readonly generalPurpose?: string;
  readonly whenLimited?: string;
  /** A number, or `none`. */
  readonly dailyUsd?: string;
  readonly taskUsd?: string;
  readonly port?: number;
  readonly passthroughUrl?: string;
  readonly routing?: Placement;
  readonly allowList?: Placement;
  readonly guidance?: Placement;
  readonly statusLine?: boolean;
  readonly prune?: boolean;
  /** From the screen: by gateway, the ids to take in place of those that would be suggested. */
  readonly picks?: ReadonlyMap<string, readonly string[]>;
  /** From the screen: the lists as the user left them, and the keys of the models that there were then. */
  readonly ranked?: { readonly lists: ReadonlyMap<Role, RoleTiers>; readonly keys: readonly string[] };
  /** From the screen: the gateways whose key is to be typed, whatever key is at hand. */
  readonly typesKeyOf?: readonly string[];
}

/** All that init means to do. It lives in memory until the user has seen the whole of it. */
export interface Plan extends Findings {
  readonly paths: SetupPaths;
  readonly scope: Scope;
  /** The machine's is always open, since it alone holds the router's settings. */
  readonly drafts: { readonly machine: ConfigDraft; readonly project?: ConfigDraft };
  /** The config of the plan's scope, as its file has it. */
  readonly saved: Config;
  /** The gateways that the user named in this run. */
  readonly providers: readonly ProviderChoice[];
  /** By gateway, the models that it listed. */
  readonly listings: ReadonlyMap<string, readonly ListedModel[]>;
  /** By gateway, where its key comes from, in words. */
  readonly keySources: ReadonlyMap<string, string>;
  /** By gateway, those that turned out to be local servers. */
  readonly servers: ReadonlyMap<string, LocalServer>;
  /** What the user picked from other CLIs. */
  readonly harnessModels?: readonly HarnessModel[];
  /** The keys of the models that this run adds. */
  readonly added: readonly string[];
  /** Where sessions will be routed from, if they will. */
  readonly routing?: Scope;
}

export interface Session extends InitPorts {
  readonly request: InitRequest;
  /** There is a terminal, and no `--yes`. Even then a step asks only for what has no default. */
  readonly mayAsk: boolean;
  /** Each change on the screen makes the plan again. Slow `work` is done only the first time that `key` names it. */
  readonly once: <A>(key: readonly unknown[], work: () => Promise<A>, isKept?: (result: A) => boolean) => Promise<A>;
}

/** A step may read, ask and fetch. What it wants written, it adds to the plan. */
export type Step = (plan: Plan, session: Session) => Result<Plan> | Promise<Result<Plan>>;

/** The plan on the screen, and the one that it started from, which holds the configs as they are saved. */
export interface Proposal {
  readonly plan: Plan;
  readonly start: Plan;
}

/** What the user is asked on opening a part of the screen. The answer is a change to the request. */
export type Question = (proposal: Proposal, session: Session) => Promise<Result<Partial<InitRequest>>>;

export const draftOf = ({ drafts }: Plan): ConfigDraft => drafts.project ?? drafts.machine;

/** The machine config is being set up from a project that has its own. */
export const isShadowed = ({ scope, paths }: Pick<Plan, 'scope' | 'paths'>): boolean =>
  scope === 'machine' && paths.project.hasConfig;

export const configOf = (plan: Plan): Config => draftOf(plan).config;

/** The config has a model, or is sure to get one. */
export const hasModels = (plan: Plan): boolean => configOf(plan).models.size > 0 || Boolean(plan.harnessModels?.length);

/** A machine config that only names the router's port and the judge has not been set up. */
export const agentModelKeys = ({ models, claude, tiers }: Config): string[] =>
  [...models.keys()].filter((key) => key !== claude?.judge?.key || Object.keys(tiers).length > 0);

export const withDraft = (plan: Plan, draft: ConfigDraft): Plan => ({
  ...plan,
  drafts: { ...plan.drafts, [draft.scope]: draft },
});

export const editConfig = (
  plan: Plan,
  { configEditor }: Needs<'configEditor'>,
  edits: readonly ConfigEdit[],
  draft = draftOf(plan),
): Result<Plan> => map((edited: ConfigDraft) => withDraft(plan, edited))(configEditor.edit(draft, edits));

/** A config shows the default in place of a key that is not written, and only its text tells the two apart. */
export function isWritten(
  { configEditor }: Needs<'configEditor'>,
  draft: ConfigDraft,
  path: readonly string[],
): boolean {
  const without = configEditor.edit(draft, [{ path }]);
  return isLeft(without) || without.right.after !== draft.after;
}

export const withChanges = (plan: Plan, ...changes: PendingChange[]): Plan => ({
  ...plan,
  changes: [...plan.changes, ...changes],
});

/** Keeps what a gateway told of itself, if it answered. */
export function withListing(plan: Plan, gateway: string, listing: Listing): Plan {
  if (listing.outcome !== 'listed') return plan;
  const servers = listing.server ? new Map(plan.servers).set(gateway, listing.server) : plan.servers;
  return { ...plan, listings: new Map(plan.listings).set(gateway, listing.models), servers };
}

export const withNotes = (plan: Plan, ...notes: string[]): Plan => ({ ...plan, notes: [...plan.notes, ...notes] });

export const inOrder =
  (steps: readonly Step[]): Step =>
  async (start, session) => {
    let plan = start;
    for (const step of steps) {
      const next = await step(plan, session);
      if (isLeft(next)) return next;
      plan = next.right;
    }
    return right(plan);
  };
