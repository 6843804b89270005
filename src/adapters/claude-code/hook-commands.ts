// How sonata knows its own commands in Claude Code's settings. The hook uses this too, so it loads nothing that writes.
import * as t from 'io-ts';

const Hook = t.type({ command: t.string });

const runsScriptWith =
  (words: string) =>
  (hook: unknown): boolean =>
    Hook.is(hook) && new RegExp(`/claude-hook'? ${words}$`).test(hook.command);

export const isSonataHook = runsScriptWith(String.raw`\d+( watch| edit| read)?`);
export const isSonataEditHook = runsScriptWith(String.raw`\d+ edit`);
export const isSonataReadHook = runsScriptWith(String.raw`\d+ read`);
export const isSonataStatusLine = runsScriptWith('statusline');
