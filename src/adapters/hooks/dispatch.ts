// What the hook does for dispatch runs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as t from 'io-ts';
import { isWaitCommand, relayCommand } from '../../app/agents/relay.js';
import { shownExactly } from '../../app/dispatch/text.js';
import { formatAgentName, type AgentName } from '../../domain/config/agent-name.js';
import { shellWord } from '../../domain/config/shell-word.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { appendCall } from '../claude-code/session-files.js';
import { isRunId, RUN_RECORD, runFile, SHOWN } from '../runs/folders.js';
import { sonataCallsIn } from '../shell/commands.js';
import { approvalIn, changesTeam, confirmsBudget, startsRun } from '../shell/sonata-calls.js';
import { parseJson } from '../system/outside-data.js';
import { readIfPresent } from '../system/read-file.js';

const LONGEST_COMMAND = 4000;
const LONGEST_SHOWN = 2000;

/** Tells `sonata dispatch` which agent calls it, and in which mode. */
export function announce(sessionFile: string, input: HookInput, command: string): void {
  if (!sonataCallsIn(command).some(startsRun)) return;
  const { agent_id: agent, permission_mode: permissionMode } = input;
  appendCall(sessionFile, { at: Date.now(), command: command.slice(0, LONGEST_COMMAND), agent, permissionMode });
}

const briefFile = (sessionFile: string, name: string): string => `${sessionFile}.${name}.brief`;

/** Puts a relay's task in a file, so that no model retypes it and no shell reads it. Gives the relay's brief. */
export function briefRelay(sessionFile: string, input: HookInput, relay: AgentName, task: string): string {
  const file = briefFile(sessionFile, crypto.randomUUID().slice(0, 8));
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, task, { mode: 0o600 });
  const command = relayCommand(relay, shellWord(file));
  announce(sessionFile, input, command);
  return command;
}

/** A relay runs its own brief, waits for it, and does nothing else. */
export function relayRefusal(sessionFile: string | undefined, relay: AgentName, command: string): string | undefined {
  const [agent, name] = [formatAgentName(relay), /\.([0-9a-f]{8})\.brief'?$/.exec(command)?.[1]];
  const brief = sessionFile && name && relayCommand(relay, shellWord(briefFile(sessionFile, name)));
  if (command === brief || isWaitCommand(command)) return undefined;
  return `${agent} may run only the command in its brief, exactly as it is, and then \`sonata wait <id>\`.`;
}

const Paused = t.type({ status: t.type({ approvals: t.array(t.type({ number: t.number, text: t.string })) }) });

function approvalText(state: string, [id = '', number]: readonly string[]): string | undefined {
  if (!isRunId(id)) return undefined;
  const run = parseJson(readIfPresent(runFile(state, id, RUN_RECORD)) ?? '');
  const wanted = Number(number ?? readIfPresent(runFile(state, id, SHOWN)));
  const text = Paused.is(run) ? run.status.approvals.find((each) => each.number === wanted)?.text : undefined;
  const rest = text && text.length > LONGEST_SHOWN ? `\n(and more, which \`sonata wait ${id}\` shows)` : '';
  return text && `Run ${id} asks for:\n${shownExactly(text.slice(0, LONGEST_SHOWN))}${rest}`;
}

/** What the user is asked, whatever the allow rules say, when a command may approve a run's request or loosen a cap. */
export function approvalQuestion(state: string, command: string): string | undefined {
  const calls = sonataCallsIn(command);
  const approvals = calls.map(approvalIn).filter((words) => words !== undefined);
  const lines = [
    approvals.length > 0 && "A sonata run's approval is your decision.",
    ...approvals.map((words) => approvalText(state, words)),
    calls.some(confirmsBudget) && 'Raising a spend cap is your decision. `sonata status` shows what would change.',
    calls.some(changesTeam) && "Changing a team's cap, or joining or leaving a team, is your decision.",
  ];
  return [...new Set(lines.filter(Boolean))].join('\n') || undefined;
}
