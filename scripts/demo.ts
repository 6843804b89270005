import { BROKEN_OFF, REPORT, runMainJob } from '../test/support/main-job.js';
import { Sandbox } from '../test/support/sandbox.js';

const indent = (text: string): string => text.trimEnd().replace(/^(?=.)/gm, '  ');

console.log(`
The real Claude Code hands a task to the subagent code-simple, through sonata.
Every model here is a SCRIPTED gateway on this machine, Claude included, and the
prices are made up. No key is used, and everything runs in a scratch home.

The tier ranks "budget" first and "backup" second. The script has budget write a
file, then lose its connection in mid-sentence.
`);

const box = new Sandbox();
try {
  const { run, toldToClaude } = await runMainJob(box, (command) => console.log(`$ ${command}`));
  if (run.status !== 0) throw new Error(`Claude Code exited with ${run.status}: ${run.stderr}`);
  if (!toldToClaude.includes(REPORT) || toldToClaude.includes(BROKEN_OFF))
    throw new Error(`Claude did not get the whole report, but: ${toldToClaude}`);

  console.log(`\nClaude got the report, and nothing of the broken reply:\n${indent(REPORT)}`);
  console.log(`\n$ cat greet.js\n${indent(box.read('project/greet.js'))}`);
  for (const command of ['status', 'usage'])
    console.log(`\n$ sonata ${command}\n${indent((await box.sonata([command])).replaceAll(box.home, '~'))}`);
} finally {
  await box.dispose();
}
