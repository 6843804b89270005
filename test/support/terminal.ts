import { stripVTControlCharacters } from 'node:util';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { eventually } from './eventually.js';
import { BIN } from './sandbox.js';

/** Runs sonata in a real pseudo-terminal, of 80 columns and 24 rows unless told. */
export function inTerminal(box, args, env = {}, size = { cols: 80, rows: 24 }) {
  const pty = spawn(process.execPath, [BIN, ...args], {
    ...size,
    cwd: box.project,
    env: { ...box.env, TERM: 'xterm', ...env },
  });
  let [raw, answeredUpTo, isRunning] = ['', 0, true];
  pty.onData((text) => (raw += text));
  const exitCode = new Promise((resolve) => pty.onExit((exit) => resolve(exit.exitCode))).finally(
    () => (isRunning = false),
  );
  box.defer(() => (isRunning && pty.kill('SIGKILL'), exitCode));
  const shows = (text) =>
    eventually(() => stripVTControlCharacters(raw.slice(answeredUpTo)).includes(text)).catch(() => {
      throw new Error(`"${text}" never appeared in:\n${stripVTControlCharacters(raw)}`);
    });
  return {
    exitCode,
    shows,
    raw: () => raw,
    press: (keys) => pty.write(keys),
    resize: (cols, rows) => pty.resize(cols, rows),
    /** The lines that a terminal would hold by now, with those that have scrolled away. */
    async screen() {
      const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
      await new Promise((resolve) => terminal.write(raw, resolve));
      const { active } = terminal.buffer;
      const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
      return lines.join('\n').trimEnd().split('\n');
    },
    output: () => stripVTControlCharacters(raw),
    /** Types `keys` once `prompt` has appeared since the last answer. */
    async answer(prompt, keys) {
      await shows(prompt);
      answeredUpTo = raw.length;
      pty.write(keys);
    },
  };
}

export const KEYS = {
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  shiftUp: '\x1b[1;2A',
  shiftDown: '\x1b[1;2B',
  end: '\x1b[F',
  enter: '\r',
  escape: '\x1b',
  backspace: '\x7f',
  ctrlA: '\x01',
  ctrlC: '\x03',
};
