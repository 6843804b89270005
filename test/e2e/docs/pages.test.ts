import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import Slugger from 'github-slugger';
import { membersOf } from '../../../src/adapters/cli/command.js';
import { commandTable } from '../../../src/adapters/cli/commands/index.js';
import { parseCommandLine } from '../../../src/adapters/cli/parse.js';
import { parseConfig } from '../../../src/adapters/config/parse-config.js';
import { readTasks } from '../../../src/adapters/repositories/task-file.js';
import { sonataCallsIn } from '../../../src/adapters/shell/commands.js';
import { PAGES, tokensIn } from '../../support/pages.js';
import { ROOT } from '../../support/sandbox.js';
import { commitFiles, gitIn } from '../../support/small-repository.js';
import { sandbox } from '../../support/use-sandbox.js';

const blocksIn = (...languages) =>
  PAGES.flatMap((page) =>
    tokensIn(page, 'code').flatMap(({ lang, text }) => (languages.includes(lang) ? [{ page, lang, text }] : [])),
  );

function anchorsIn(page) {
  const slugger = new Slugger();
  return tokensIn(page, 'heading').map(({ text }) => slugger.slug(text));
}

function resolves(page, href) {
  const [path, anchor] = href.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsIn(target).includes(anchor));
}

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  const links = tokensIn(page, 'link', 'image').map(({ href }) => href);
  expect(links.filter((href) => !/^\w+:/.test(href) && !resolves(page, href))).toEqual([]);
});

test('the README links to every page', () => {
  const linked = tokensIn('README.md', 'link').map(({ href }) => href);
  expect(PAGES.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
});

function loadTasks(text) {
  const { project } = sandbox();
  commitFiles(project, 'Begin', { 'tasks.toml': text });
  gitIn(project, 'branch', '-M', 'main');
  return readTasks({ root: project, id: 'project' }, join(project, 'tasks.toml'));
}

test.each(blocksIn('toml'))('a TOML block in $page loads', async ({ text }) => {
  const loaded = await (text.includes('[[task]]')
    ? loadTasks(text)
    : parseConfig('sonata.toml', 'machine', Buffer.from(text)));
  expect(loaded.left).toBeUndefined();
});

test.each(blocksIn('sh', 'console'))("sonata's commands in a block of $page parse", async ({ lang, text }) => {
  const script = lang === 'sh' ? text : (text.match(/(?<=^\$ ).*/gm) ?? []).join('\n');
  const parsed = await Promise.all(sonataCallsIn(script).map((call) => parseCommandLine(commandTable, call, '1.0.0')));
  expect(parsed.flatMap(({ left }) => left ?? [])).toEqual([]);
});

const spansIn = (page) => tokensIn(page, 'codespan').map(({ text }) => text);

function hasCommandAndFlags(span) {
  const members = membersOf(commandTable, span.split(' ')[1]);
  const known = ['json', ...members.flatMap(({ options = {} }) => Object.keys(options))];
  return members.length > 0 && [...span.matchAll(/ --([\w-]+)/g)].every(([, flag]) => known.includes(flag));
}

test.each(PAGES)('the commands and flags in the prose of %s exist', (page) => {
  expect(spansIn(page).filter((span) => /^sonata \w/.test(span) && !hasCommandAndFlags(span))).toEqual([]);
});

test('each name in docs/library.md is in the source of the library', () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((path) =>
    /^(domain|ports)\/.*\.ts$/.test(path),
  );
  const words = new Set(files.flatMap((path) => readFileSync(join(ROOT, 'src', path), 'utf8').match(/\w+/g)));
  const names = spansIn('docs/library.md').flatMap((span) => span.match(/\b[a-zA-Z][a-z]+[A-Z]\w*/g) ?? []);
  expect(names).toContain('standIns');
  expect(names.filter((name) => !words.has(name))).toEqual([]);
});
