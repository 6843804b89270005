import type { JsonObject } from './messages.js';
import type { Result } from './problem.js';

export type Effort = 'default' | 'none' | 'minimal' | 'low' | 'medium' | 'high' | 'xhigh' | 'max';
/** An effort that goes on the wire. `default` sends none. */
export type Level = Exclude<Effort, 'default'>;
/** The name of a role, built in or declared in a config. The domain checks a name where it is read. */
export type Role = string;
export type Tier = 'simple' | 'normal' | 'complex';
/** The name of a provider, checked in the same way. */
export type Provider = string;
export type DialectName = 'chat' | 'responses' | 'gemini' | 'anthropic';
export type GatewayAuth = 'api-key' | 'codex-oauth' | 'copilot-oauth' | 'session';
export type CredentialSource = 'sonata' | 'codex' | 'opencode';

/** A slot in a tier: `key` or `key@effort`. */
export interface Candidate {
  readonly key: string;
  readonly effort?: Effort;
}

export interface RoleTiers {
  readonly simple: readonly Candidate[];
  readonly normal?: readonly Candidate[];
  readonly complex: readonly Candidate[];
}

/** A `[roles.<name>]` table. What it leaves out of a built-in role stays as it is. */
export interface RoleConfig {
  readonly description?: string;
  /** The path of a file, as the config has it. The router never reads it, so a missing file stops no agent. */
  readonly prompt?: string;
  readonly writes: boolean;
  readonly skills?: readonly string[];
  readonly mcpTools?: readonly string[];
}

/** US dollars per million tokens. */
export interface Rates {
  readonly input?: number;
  readonly cachedInput?: number;
  readonly cacheWrite?: number;
  readonly output?: number;
}

/** Rates from `from` up to but not including `to`, both in minutes after midnight UTC. */
export interface PriceWindow extends Rates {
  readonly from: number;
  readonly to: number;
}

export interface Price extends Rates {
  readonly windows: readonly PriceWindow[];
}

export type HeaderValues = Readonly<Record<string, string>>;

/** What a config adds to each request. Any of it may be a secret. */
export interface Extras {
  /** Of `base_url`, without the "?". */
  readonly query?: string;
  /** Names are in lower case. */
  readonly headers?: HeaderValues;
  readonly body?: JsonObject;
}

export interface CallExtras extends Extras {
  /** The body only adds fields: where sonata sends one of the same name, sonata's stands. */
  readonly onlyAdds?: boolean;
}

export interface GatewayConfig extends Extras {
  readonly name: string;
  /** Has no query or trailing slash. An OAuth or session gateway has the one URL that its credential reaches. */
  readonly baseUrl: string;
  readonly auth: GatewayAuth;
  /** From `provider`, else `wire_format`. */
  readonly provider?: Provider;
  readonly credentialSource?: CredentialSource;
  /** The environment variable that holds the key. */
  readonly apiKeyEnv?: string;
  /** The program that prints the key, and its arguments. */
  readonly apiKeyCommand?: readonly string[];
  readonly billing?: 'subscription' | 'metered';
  /** A plan's monthly allowance, at list prices. */
  readonly includedUsd?: number;
  readonly price?: Price;
  readonly pricingProviders: readonly string[];
}

export interface NativeRoute {
  readonly gateway: string;
  readonly id: string;
  readonly api?: 'responses' | 'google';
  readonly contextWindow: number;
  readonly maxOutputTokens?: number;
  readonly seesImages?: boolean;
  readonly body?: JsonObject;
}

export interface HarnessRoute {
  readonly name: string;
  /** The id that the harness takes, with the default for an unset `harness_id` applied. */
  readonly id: string;
}

/** Has at least one of the two routes. */
export interface ModelConfig {
  readonly key: string;
  readonly native?: NativeRoute;
  readonly harness?: HarnessRoute;
  readonly price?: Price;
}

export interface Budget {
  readonly dailyUsd?: number;
  readonly taskUsd?: number;
}

export interface RunSettings {
  readonly tailWindowSeconds: number;
  readonly stallTimeoutSeconds: number;
  readonly runTimeoutSeconds: number;
  readonly dispatchWindowSeconds: number;
}

export interface AutoRoute {
  readonly baseUrl: string;
  readonly model?: string;
  readonly minConfidence: number;
}

/** A coding CLI that the user declares under `[harnesses]`. */
export interface CustomHarness {
  readonly protocol: 'acp' | 'terminal';
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
}

/** What sonata may take over from Claude. Each is off until the user chooses it. */
export interface ClaudeSettings {
  /** The model that gives auto mode's verdicts on the calls of other vendors' models. */
  readonly judge?: Candidate;
  /** The agent whose tier carries the main conversation while Claude's usage limit is reached. */
  readonly whenLimited?: string;
  /** The agents that take the place of Claude Code's built-in Explore and general-purpose ones. */
  readonly explore?: string;
  readonly generalPurpose?: string;
}

export interface RouterSettings {
  readonly port: number;
  /** Where Claude's own traffic goes. Has no trailing slash. */
  readonly passthroughUrl: string;
}

/** A checked `sonata.toml`, with defaults applied. Every key and gateway name that it mentions exists. */
export interface Config {
  readonly models: ReadonlyMap<string, ModelConfig>;
  readonly gateways: ReadonlyMap<string, GatewayConfig>;
  readonly roles?: ReadonlyMap<Role, RoleConfig>;
  readonly tiers: Readonly<Record<Role, RoleTiers>>;
  readonly avoidGateways: readonly string[];
  readonly gatewayOrder: readonly string[];
  readonly budget: Budget;
  readonly run: RunSettings;
  readonly autoRoute?: AutoRoute;
  readonly claude?: ClaudeSettings;
  readonly router: RouterSettings;
  readonly harnesses: ReadonlyMap<string, CustomHarness>;
  /** The file has the older `[generate.*]` shape, and was migrated in memory. */
  readonly legacy: boolean;
  /** Keys that only the machine config may set, which this project config has and sonata leaves out. */
  readonly ignoredKeys: readonly string[];
}

export type Scope = 'project' | 'machine';

export interface LoadedConfig {
  readonly path: string;
  readonly scope: Scope;
  readonly config: Config;
  /** For a linked worktree's own config, the same place in the main checkout. The two share their caps. */
  readonly mainPath?: string;
  /** The file has just been emptied or removed, perhaps by a save, and this is what it held before. */
  readonly isOutdated?: boolean;
}

/** Reads follow edits, and return the same `Config` object for as long as its file is unchanged. */
export interface ConfigFiles {
  readonly machinePath: string;
  /** The one config that applies in `directory`. Fails with `no-config` or `bad-config`. */
  forDirectory(directory: string): Promise<Result<LoadedConfig>>;
  /** For the config file at `path`, gives the line that a key is on. */
  findLines(path: string): Promise<(key: readonly (string | number)[]) => number | undefined>;
  /** Fails with `no-config` or `bad-config`. */
  machine(): Promise<Result<LoadedConfig>>;
  /** From the machine config. While that is broken, the last good values, also across restarts. */
  routerSettings(): Promise<RouterSettings>;
  /** The top of the project that `directory` is in: the folder of its own config, else its checkout, else itself. */
  projectRoot(directory: string): Promise<string>;
  /** `projectRoot`, or for a linked worktree the same folder in its main checkout. Spend is recorded under it. */
  mainRoot(directory: string): Promise<string>;
}
