// Medians of 60 runs, with the router up. The prompt's hook and the status line spend about half of their time beyond
// Node's start on `node:net`, `node:crypto` and a socket, which the router's proof needs.
import { configure, serve } from '../test/support/routed.js';
import type { Sandbox } from '../test/support/sandbox.js';
import { inTurns, type Figure } from './measure.js';

const ROUNDS = 60;

const EVENTS = {
  'a Bash call': { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'ls' } },
  'an Agent call': { hook_event_name: 'PreToolUse', tool_name: 'Agent', tool_input: { subagent_type: 'code-simple' } },
  'a prompt': { hook_event_name: 'UserPromptSubmit' },
};

/** The installed hook command, against a Node that does nothing. Both start from a shell, as hooks do. */
export async function hookFigures(box: Sandbox): Promise<Figure[]> {
  await configure(box);
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  await serve(box);
  box.write('empty.cjs', '');
  const { command } = JSON.parse(box.read('.claude/settings.json')).hooks.UserPromptSubmit[0].hooks[0];
  const run =
    (line: string, event = {}) =>
    async () => {
      const input = JSON.stringify({ session_id: 'bench', cwd: box.project, ...event });
      const { status, stderr } = await box.exec('sh', ['-c', line], { input });
      if (status !== 0) throw new Error(stderr);
    };
  const hooks = Object.values(EVENTS).map((event) => run(command, event));
  const [baseline, ...times] = await inTurns(ROUNDS, run('exec node ../empty.cjs'), ...hooks);
  return Object.keys(EVENTS).map((name, index) => ({
    name: `Hook before ${name}`,
    unit: 'ms',
    value: times[index] ?? NaN,
    baseline,
    target: 1.5,
  }));
}
