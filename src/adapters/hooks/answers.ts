import type { Paths } from '../system/paths.js';

export interface HookOutput {
  /** Shown to the user. */
  readonly systemMessage?: string;
  readonly hookSpecificOutput?: object;
  /** Stops the prompt, and shows the reason. */
  readonly decision?: 'block';
  readonly reason?: string;
}

/** For a tool call. With no decision beside an updated input, the call goes through the permission checks as usual. */
export const answer = (fields: object): HookOutput => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields },
});

export const decide = (permissionDecision: 'deny' | 'ask', permissionDecisionReason: string): HookOutput =>
  answer({ permissionDecision, permissionDecisionReason });

export interface HookSetting {
  readonly paths: Paths;
  readonly port: number;
  readonly bin: string;
}
