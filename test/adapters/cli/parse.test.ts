import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { commandTable } from '../../../src/adapters/cli/commands/index.js';
import { parseCommandLine } from '../../../src/adapters/cli/parse.js';
import { cliReference } from '../../../src/adapters/cli/reference.js';
import { ROOT } from '../../support/sandbox.js';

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
  ['dispatch --tier code-simple postgres://db/x', 'dispatch', { task: ['postgres://db/x'] }],
  ['trial --check DB=postgres://db/x', 'trial', { check: 'DB=postgres://db/x' }],
  ['code --model x --help', 'code', { args: ['--model', 'x', '--help'] }],
])('`%s` runs %s', async (line, name, args) => {
  expect((await parse(line)).right).toMatchObject({ command: { name }, args });
});

test.each(['init', 'team', 'team cap', 'code'])("`help %s` gives that command's help", async (name) => {
  expect((await parse(`help ${name}`)).right.text).toMatch(new RegExp(`^sonata ${name}\\s`));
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

test('docs/cli.md is what `npm run docs` writes', () => {
  expect(readFileSync(`${ROOT}/docs/cli.md`, 'utf8')).toBe(cliReference(commandTable));
});

test.each(['', '--help', '-h', 'help'])('`sonata %s` lists each command once, on one screen', async (line) => {
  const lines = (await parse(line)).right.text.split('\n');
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  const listed = lines.flatMap(
    (each) => /^ {2}([a-z]+) +\S/.exec(each)?.[1] ?? /^ {2}.*: (.*)/.exec(each)?.[1].split(', ') ?? [],
  );
  const declared = commandTable.commands.filter(({ hidden }) => !hidden).map(({ name }) => name.split(' ')[0]);
  expect(listed[0]).toBe('init');
  expect(listed.sort()).toEqual([...new Set(declared)].sort());
});

test('the reference has every option under its command, and is short', () => {
  const page = cliReference(commandTable);
  for (const { name, options = {} } of commandTable.commands.filter(({ hidden }) => !hidden)) {
    const section = page.split('\n### ').find((text) => new RegExp(`^\`sonata ${name}[ \`]`).test(text));
    for (const [flag, { hidden }] of Object.entries(options))
      if (!hidden) expect(section).toMatch(new RegExp(`^- .*\`--${flag}[=\`]`, 'm'));
  }
  expect(page.trim().split(/\s+/).length).toBeLessThanOrEqual(2500);
});
