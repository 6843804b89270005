import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { commandTable } from '../../../src/adapters/cli/commands/index.js';
import { parseCommandLine } from '../../../src/adapters/cli/parse.js';
import { cliReference } from '../../../src/adapters/cli/reference.js';
import { ROOT } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

const parse = (line) => parseCommandLine(commandTable, line.split(' ').filter(Boolean), '1.0.0');

test.each([
  ['stauts', /Unknown command "stauts"\. Did you mean "status"\?/],
  ['auth ad acme', /Unknown command "auth ad"\. Did you mean "add"\?/],
  ['usage --snce 7d', /Unknown flag --snce\. Did you mean "--since"\?/],
  ['usage --by colour', /colour.*model/],
  ['usage --since', /since/],
  ['usage --by day --by model', /more than once/],
  ['usage --csv --json', /csv and json/],
  ['stop now', /Unexpected argument "now"/],
  ['auth add', /sonata auth add --help/],
  ['auth remove acme --key two', /takes a number/],
])('`%s` is refused with the cause', async (line, message) => {
  expect((await parse(line)).left.message).toMatch(message);
});

test.each([
  ['auth --json', 'auth list', { json: true }],
  ['auth add 007', 'auth add', { gateway: '007' }],
  ['usage --project --by day', 'usage', { project: '', by: 'day' }],
  ['code --model x --help', 'code', { args: ['--model', 'x', '--help'] }],
])('`%s` runs %s', async (line, name, args) => {
  expect((await parse(line)).right).toMatchObject({ command: { name }, args });
});

test('a task that opens with a dash is text', async () => {
  const words = ['- fix a\n- fix b', '--dry-run is broken', '7'];
  const { right } = await parseCommandLine(commandTable, ['dispatch', ...words, '--tier', 'code-simple'], '1.0.0');
  expect(right.args).toMatchObject({ task: words, tier: 'code-simple' });
});

test('every command has help, and its examples parse', async () => {
  for (const { name, summary, examples } of commandTable.commands.filter(({ hidden }) => !hidden)) {
    expect((await parse(`${name} --help`)).right.text.replace(/\s+/g, ' ')).toContain(summary.slice(0, 30));
    for (const [line] of examples) {
      const words = /sonata ([^<|)]*)/.exec(line)[1].replace(/"[^"]*"|'[^']*'/g, 'text');
      expect([line, (await parse(words)).right?.command.name]).toEqual([line, name]);
    }
  }
});

test('the completion script completes commands and flags', async () => {
  const box = sandbox();
  const complete = async (...words) => {
    const script = `eval "$(sonata completion)"; COMP_WORDS=(sonata "$@"); COMP_CWORD=$#; _sonata_yargs_completions; echo "\${COMPREPLY[@]}"`;
    return (await box.exec('bash', ['-c', script, 'bash', ...words])).stdout.trim();
  };
  expect([
    await complete('usa'),
    await complete('auth', 'unt'),
    await complete('usage', '--si'),
    await complete('usage', '--by', 'ta'),
  ]).toEqual(['usage', 'untrust', '--since', 'task']);
});

test('docs/cli.md is what `npm run docs` writes', () => {
  expect(readFileSync(`${ROOT}/docs/cli.md`, 'utf8')).toBe(cliReference(commandTable));
});

test('a failure is one message on standard error and an exit code, never a stack', async () => {
  const box = sandbox();
  box.write('.local/state', 'a file where a folder belongs');
  expect(await box.run(['stauts'])).toMatchObject({ status: 2, stdout: '' });
  for (const args of [['usage', '--since', 'soon'], ['usage'], ['auth', 'add', 'acme']])
    expect(await box.run(args, { input: 'key' })).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^sonata: [^\n]+\n$/),
    });
});
