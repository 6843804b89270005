import type { CustomHarness, Level } from './config.js';
import type { Usage } from './gateways.js';
import type { Result } from './problem.js';

/** What a run may do. Each allows all that the one before does. */
export type Access =
  /** Reads, and never writes, by a tool or a shell. */
  | 'read-only'
  /** Each edit and each command waits for an approval. */
  | 'ask'
  /** Edits in its folder go ahead. A command goes ahead only inside a sandbox, and otherwise waits for an approval. */
  | 'edit'
  /** Nothing waits but a change to a sonata config. */
  | 'full';

export interface HarnessTask {
  /** The tree to work on. It may be a stranger's, with harness configs and plugins of its own. */
  readonly directory: string;
  /** The user's folder that `directory` is a scratch copy of. What restricts work there restricts it here. */
  readonly copyOf?: string;
  /** An empty private folder outside that tree, for the harness's own store. It is deleted after the run. */
  readonly scratch: string;
  /** The whole environment of the harness. It marks every process of the run, so it must reach the commands too. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The harness's own id for the model. */
  readonly modelId: string;
  readonly level?: Level;
  readonly access: Access;
  /** The role's prompt, the project's instructions and the task. */
  readonly prompt: string;
}

export type HarnessEvent =
  /** What really runs, as soon as that is known. `level` is absent when none is in effect. */
  | { readonly type: 'running'; readonly modelId: string; readonly level?: string }
  /** A whole message of the model's. */
  | { readonly type: 'message'; readonly text: string }
  /** One line on a tool call that has begun, or on a model call that failed and is retried. */
  | { readonly type: 'step'; readonly text: string; readonly isRetry?: boolean }
  /** A sign of life that is not worth a line. */
  | { readonly type: 'activity' }
  /** How many model calls have begun and not yet given their usage. Each `usage` takes one off. */
  | { readonly type: 'calling'; readonly calls: number }
  /** One model call, and never a running total. */
  | { readonly type: 'usage'; readonly usage: Usage; readonly reportedUsd?: number };

export interface Approval {
  readonly kind: 'command' | 'edit' | 'other';
  /** The exact command, or the path and the change. */
  readonly text: string;
  /** The call changes a sonata config. */
  readonly changesConfig?: boolean;
}

/** The supervisor, as a harness sees it. */
export interface HarnessHost {
  emit(event: HarnessEvent): void;
  /** Resolves when the user has answered, or to false when the run is stopped. May be called again meanwhile. */
  approve(approval: Approval): Promise<boolean>;
  /** The harness is then cancelled by protocol, and `run` resolves within a few seconds. */
  readonly signal: AbortSignal;
}

export type HarnessOutcome =
  /** `report` is the model's last message, and may be empty. */
  | { readonly kind: 'finished'; readonly report: string }
  /** Also a failure that the harness hides behind a zero exit code. The message names the cause and the fix. */
  | { readonly kind: 'failed'; readonly message: string }
  | { readonly kind: 'cancelled' };

export interface HarnessFinding {
  /** Such as `version`, `login` or `proxy`. */
  readonly name: string;
  readonly status: 'ok' | 'note' | 'fail';
  readonly detail: string;
  readonly fix?: string;
}

export interface DiscoveredModel {
  /** As `HarnessTask.modelId` takes it. */
  readonly id: string;
  readonly provider: string;
  readonly contextWindow?: number;
}

export interface Harness {
  /** `router`: its calls go through sonata's router, which records and caps them, so it emits no usage. */
  readonly usage: 'per-call' | 'router' | 'unobserved';
  /** It may show nothing while its model writes or its tools run. */
  readonly mayWorkUnseen?: boolean;
  /** Why it cannot hold a run to this access, if it cannot. */
  refusalOf(access: Access): string | undefined;
  /** Never rejects, and resolves only when the harness has exited. It edits none of the user's harness configs. */
  run(task: HarnessTask, host: HarnessHost): Promise<HarnessOutcome>;
  /** Whether its login pays for this model by subscription. Gives nothing when it cannot tell. Never rejects. */
  isOnSubscription?(modelId: string): Promise<boolean | undefined>;
  isInstalled(): Promise<boolean>;
  /** Its version, its login, and whatever else would stop a run. */
  check(): Promise<HarnessFinding[]>;
  /** The models that the user has already set up in it. */
  discover(): Promise<Result<DiscoveredModel[]>>;
}

export interface Harnesses {
  /** A built-in harness, or with `declared` one of the user's own. */
  get(name: string, declared?: CustomHarness): Promise<Harness | undefined>;
}
