import type { Result } from './problem.js';

export type RuleList = 'environment' | 'hard_deny' | 'soft_deny' | 'allow';

/** Auto mode's rules, in prose. `allow` holds the exceptions to `soft_deny`. */
export type AutoModeRules = Readonly<Record<RuleList, readonly string[]>>;

export interface ClientRules {
  /** Claude Code's built-in rules. They are those of `program`, where that still runs, or else of the installed client. */
  defaults(program?: string): Promise<Result<AutoModeRules>>;
  /** Each command that a shell line may run, in each spelling that a deny rule might name. */
  commandsIn(line: string): readonly string[];
}
