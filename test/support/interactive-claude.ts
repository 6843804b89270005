// The pinned Claude Code as people use it: in a terminal, in auto mode, with its subagents in the background.
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { eventually } from './eventually.js';
import { offlineClaudeEnv, PROGRAMS } from './sandbox.js';
import { KEYS } from './terminal.js';

// Wide and tall, so that no sentence wraps or scrolls away.
const SIZE = { cols: 400, rows: 150 };

/** The answers of a user who has been through the first start's dialogs. */
const answeredDialogs = (project, key) => ({
  hasCompletedOnboarding: true,
  customApiKeyResponses: { approved: [key.slice(-20)], rejected: [] },
  projects: { [project]: { hasTrustDialogAccepted: true } },
});

/** Starts a session in the sandbox's project, and waits for its prompt. `anthropicUrl` is a loopback stand-in. */
export async function interactiveClaude(
  box,
  { anthropicUrl, args = [], env = {}, command = [join(PROGRAMS, 'claude')] },
) {
  const offline = offlineClaudeEnv(anthropicUrl);
  box.write('.claude.json', JSON.stringify(answeredDialogs(box.project, offline.ANTHROPIC_API_KEY)));
  const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  const pty = spawn(command[0], [...command.slice(1), ...args], {
    ...SIZE,
    cwd: box.project,
    env: { ...box.env, ...offline, TERM: 'xterm-256color', ...env },
  });
  pty.onData((text) => terminal.write(text));
  terminal.onData((answer) => pty.write(answer));
  let isRunning = true;
  const exited = new Promise((resolve) => pty.onExit(resolve)).then(() => (isRunning = false));
  // With its group: a hook that is still running would write into a sandbox that is being removed.
  box.defer(() => (isRunning && process.kill(-pty.pid, 'SIGKILL'), exited));

  function screen() {
    const { active } = terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
    return lines.filter((line) => line.trim()).join('\n');
  }

  /** Waits for `check`, and shows the screen if it never holds. */
  const until = (check, what = String(check)) =>
    eventually(check).catch((cause) => {
      throw new Error(`Waited in vain for ${what}. The screen:\n${screen()}`, { cause });
    });
  const shows = (text) => until(() => (text instanceof RegExp ? text.test(screen()) : screen().includes(text)), text);

  await shows('❯');
  return {
    screen,
    shows,
    until,
    press: (keys) => pty.write(keys),
    /** Sends a prompt. Enter waits for the echo, or the client would take it as part of a paste. */
    async say(prompt) {
      pty.write(prompt);
      await shows(prompt);
      pty.write(KEYS.enter);
    },
  };
}
