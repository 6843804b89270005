import { execFile } from 'node:child_process';
import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { aliasOf, formatAgentName, type AgentName } from '../../domain/config/agent-name.js';
import { shellWord } from '../../domain/config/shell-word.js';
import type { HookTrial, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';

const TIME_LIMIT_MS = 20_000;

function outputOf(program: string, args: readonly string[], input = ''): Promise<Result<string>> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: TIME_LIMIT_MS, killSignal: 'SIGKILL' }, (error, out, errors) => {
      if (!error) resolve(right(out));
      else if (error.code === 'ENOENT') resolve(fail('not-found', `\`${program}\` is not on the PATH`));
      else if (error.killed) resolve(fail('unavailable', `no answer in ${TIME_LIMIT_MS / 1000} s`));
      else resolve(fail('unavailable', errors.trim().split('\n')[0] || `it ended with ${error.code ?? 'a signal'}`));
    });
    // A program may exit without reading its input.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export async function claudeVersion(): Promise<Result<string>> {
  const output = await outputOf('claude', ['--version']);
  if (isLeft(output)) return output;
  const version = /\d+\.\d+\.\d+\S*/.exec(output.right)?.[0];
  return version ? right(version) : fail('unavailable', 'it printed no version');
}

const LOWEST: AgentName = { role: 'explore', tier: 'simple' };

const forbiddenDelegation = (cwd: string): HookInput => ({
  hook_event_name: 'PreToolUse',
  // An id with a space names no file, so no session is recorded.
  session_id: 'sonata doctor',
  cwd,
  agent_type: formatAgentName(LOWEST),
  model: aliasOf(LOWEST),
  tool_name: 'Agent',
  tool_input: { subagent_type: 'code-complex' },
});

const CapRefusal = t.type({ hookSpecificOutput: t.type({ permissionDecision: t.literal('deny') }) });

export async function tryHook(paths: Paths, command: string, directory: string): Promise<Result<HookTrial>> {
  const port = Number(command.split(' ').at(-1));
  const script = statePath(paths, 'hook');
  // A project's settings may be a stranger's.
  if (command !== `exec ${shellWord(script)} ${port}`)
    return fail('conflict', `its command is not the one that runs ${script}, so it was not tried`);
  const output = await outputOf('/bin/sh', ['-c', command], JSON.stringify(forbiddenDelegation(directory)));
  return map((text: string) => ({ port, didRefuse: CapRefusal.is(parseJson(text)) }))(output);
}
