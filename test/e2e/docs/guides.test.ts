// Follows each page as its reader would. A `sh` block is run, a `console` block must also print what it shows, and a
// `toml` block goes into the project's config.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, stringify } from 'smol-toml';
import { plainWordsIn } from '../../../src/adapters/shell/commands.js';
import { PAGES, tokensIn } from '../../support/pages.js';
import { ROOT } from '../../support/sandbox.js';
import { inTerminal, KEYS } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';
import { furnish, KEY } from './world.js';

const withKey = (box) => void (box.env.OPENROUTER_API_KEY = KEY);
const setUp = (box) => box.sonata(['init', '--yes', '--providers', 'openrouter'], { env: { OPENROUTER_API_KEY: KEY } });

/** What a page says that its reader already has. */
const GIVEN = {
  'README.md': withKey,
  'docs/init.md': withKey,
  'docs/ui.md': setUp,
  'docs/guides/best-model.md': setUp,
  'docs/guides/team.md': setUp,
  'docs/guides/upgrade.md': setUp,
  'docs/guides/ci.md': async (box) => {
    await setUp(box);
    for (const path of [box.state, box.machineConfig, 'project/.claude/settings.local.json'])
      rmSync(box.path(path), { recursive: true });
    withKey(box);
  },
  'docs/guides/troubleshooting.md': async (box) => {
    await setUp(box);
    rmSync(box.path('project/.claude/agents/review-simple.md'));
  },
};

/** What a page says that its commands leave behind, where it shows no output. */
const THEN = {
  'docs/guides/one-key.md': (box) => expect(box.read('project/sonata.toml')).toMatch(/daily_usd = 5\ntask_usd = 1\n/),
  'docs/guides/best-model.md': (box) => expect(box.read('project/sonata.toml')).not.toContain('flash'),
  'docs/guides/subscription.md': (box) =>
    expect(box.read('project/sonata.toml')).toMatch(/codex-oauth[^]*copilot-oauth/),
  'docs/guides/ci.md': (box) => expect(box.read('project/usage.csv')).toContain('\nflash,4,'),
  'docs/guides/team.md': async (box) => {
    const teammate = sandbox();
    teammate.git(['clone', box.project, '.']);
    const { HTTPS_PROXY, NODE_EXTRA_CA_CERTS, SONATA_OFFLINE } = box.env;
    Object.assign(teammate.env, { HTTPS_PROXY, NODE_EXTRA_CA_CERTS, SONATA_OFFLINE });
    withKey(teammate);
    await teammate.sonata(['init', '--yes']);
    await teammate.sonata(['doctor']);
    expect(teammate.git(['status', '--short'])).toBe('');
  },
};

/** These need a registry or a trained model. No command of sonata's is among them. */
const CANNOT_RUN = /^(npm (un)?install --global|ollama serve|llama-server|vllm serve|lms (load|server))\b/;
const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const FOLLOWED = [...new Set([...Object.keys(GIVEN), ...PAGES.filter((page) => page.startsWith('docs/guides/'))])];

function stepsIn(lang, text) {
  if (lang === 'toml') return [{ config: text }];
  if (lang === 'sh') return text.split('\n').flatMap((command) => (/^(#|$)/.test(command) ? [] : [{ command }]));
  if (lang !== 'console' || !text.startsWith('$ ')) throw new Error(`Nothing checks this block:\n${text}`);
  const [, ...steps] = text.split(/^\$ /m).map((step) => step.split('\n'));
  return steps.map(([command, ...lines]) => ({ command, shown: lines.join('\n') }));
}

/** Without what differs from run to run, or with the width of a column. */
const steady = (text) =>
  text
    .replace(/\b[\d.]+ s\b/g, '1 s')
    .replace(/\b[\da-f]{8}\b/g, 'id')
    .replace(/\s+/g, ' ')
    .trim();

/** A line of `…` stands for any lines. */
function patternOf(shown) {
  const parts = shown.split(/^…$/m).map((part) => steady(part).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`);
}

const isTable = (value) => typeof value === 'object' && !Array.isArray(value);

function merged(table, added) {
  const entries = Object.entries(added).map(([key, value]) => [
    key,
    isTable(value) ? merged(table[key] ?? {}, value) : value,
  ]);
  return { ...table, ...Object.fromEntries(entries) };
}

async function addConfig(box, config) {
  box.write('project/sonata.toml', stringify(merged(parse(box.read('project/sonata.toml')), parse(config))));
  await box.sonata(['agents', '--list']);
}

async function acceptInit(box) {
  const terminal = inTerminal(box, ['init'], { NO_COLOR: '1' });
  await terminal.answer('Set up sonata like this?', KEYS.enter);
  await terminal.answer('Make the call?', KEYS.enter);
  return { status: await terminal.exitCode, stdout: terminal.output() };
}

async function follow(box, { command, shown }) {
  const words = plainWordsIn(command)?.join(' ') ?? '';
  const [, name, value] = /^export (\w+)=(\S+)$/.exec(command) ?? [];
  if (name) return void (box.env[name] = value);
  if (/^npm \w+$/.test(words)) return expect(scripts).toHaveProperty(words.split(' ')[1]);
  if (CANNOT_RUN.test(command.replace(/^\w+=\S+ /, ''))) return expect(shown).toBeUndefined();

  const { status, stdout } = await (words === 'sonata init'
    ? acceptInit(box)
    : box.exec('sh', ['-c', `exec 2>&1; ${command}`]));
  const printed = stdout.replaceAll(box.home, '~');
  const isAsShown = shown === undefined || patternOf(shown).test(steady(printed));
  if (!isAsShown || status !== (/^FAIL /m.test(shown ?? '') ? 1 : 0))
    throw new Error(`\`${command}\` exited with ${status} and printed:\n${printed}\nThe page shows:\n${shown ?? ''}`);
}

test.each(FOLLOWED)(
  '%s works as it is written',
  async (page) => {
    const box = sandbox();
    const ollamaUrl = await furnish(box);
    await GIVEN[page]?.(box);
    const steps = tokensIn(page, 'code').flatMap(({ lang, text }) =>
      stepsIn(lang, text.replaceAll('http://localhost:11434', ollamaUrl)),
    );
    expect(steps).not.toEqual([]);
    for (const step of steps) await (step.config ? addConfig(box, step.config) : follow(box, step));
    await THEN[page]?.(box);
  },
  180_000,
);
