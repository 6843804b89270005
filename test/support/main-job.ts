// The main job, shared by `npm start` and its end-to-end test.
import { anthropic, chat } from './replies.js';
import { configure } from './routed.js';
import { pause, streams } from './scripted-gateway.js';

export const GREETING = 'export const greet = (name) => `Hello, ${name}!`;\n';
export const REPORT = 'Added greet() in greet.js and read it back.';
export const BROKEN_OFF = 'I wrote the fi';

const MODELS = {
  budget: { model: 'price = { input = 0.3, output = 1.2 }' },
  backup: { model: 'price = { input = 1, output = 5 }' },
};
const usage = (prompt_tokens) => ({ prompt_tokens, completion_tokens: 60 });

/**
 * The real Claude Code hands a task to `code-simple`. The first model writes a file, and its gateway then dies in
 * mid-sentence. The second checks the file and reports. `step` is told of each command before it runs.
 */
export async function runMainJob(box, step = (_command) => {}) {
  const { budget, backup, claude } = await configure(box, MODELS, '[budget]\ndaily_usd = 5');
  const file_path = `${box.project}/greet.js`;
  const task = { subagent_type: 'code-simple', description: 'Add greet()', prompt: 'Add greet(name) in greet.js.' };
  claude.script(anthropic.calls('Agent', { ...task, run_in_background: false }), anthropic.says('The task is done.'));
  budget.script(
    chat.calls('Write', { file_path, content: GREETING }, usage(9000)),
    streams(chat.text(BROKEN_OFF), pause(30), budget.close),
  );
  backup.script(chat.calls('Read', { file_path }, usage(9200)), chat.says(REPORT, usage(9400)));

  for (const args of [['sync'], ['route', 'on']]) {
    step(`sonata ${args.join(' ')}`);
    await box.sonata(args);
  }
  const prompt = 'Have code-simple add greet().';
  step(`claude -p "${prompt}"`);
  const run = await box.claude(prompt, { anthropicUrl: claude.url, args: ['--permission-mode', 'acceptEdits'] });
  const blocks = claude.requests.at(-1)?.body.messages.flatMap((message) => message.content) ?? [];
  const toldToClaude = JSON.stringify(blocks.find((block) => block.type === 'tool_result')?.content ?? '');
  return { run, toldToClaude, budget, backup, claude };
}
