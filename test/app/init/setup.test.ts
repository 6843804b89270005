import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { commandTable } from '../../../src/adapters/cli/commands/index.js';
import { ALLOW_RULES } from '../../../src/app/init/allow-list.js';
import { withGuidance, withoutGuidance } from '../../../src/app/init/guidance.js';
import { LOOP_SKILL } from '../../../src/app/init/loop-skill.js';
import { modelKeyFor } from '../../../src/app/init/offers.js';
import { resolveModelName } from '../../../src/app/init/suggest-models.js';
import { modelKey } from '../../../src/domain/config/values.js';
import { runs } from '../../support/runs.js';

const [BEGIN, END] = ['<!-- sonata:begin -->', '<!-- sonata:end -->'];
const value = (either) => either.right;

test('the block is added once, and taking it out gives back every byte', () => {
  const piece = fc.constantFrom('\n', '\r\n', 'text', ' ', '\xEF\xBB\xBF', '\xE9', '```', '$&', `see ${BEGIN}`);
  const file = fc.option(
    fc.array(piece).map((pieces) => pieces.join('')),
    { nil: undefined },
  );
  fc.assert(
    fc.property(file, (text) => {
      const written = value(withGuidance(text));
      expect([written.startsWith(text ?? ''), value(withGuidance(written))]).toEqual([true, written]);
      expect(withoutGuidance(written)).toEqual({ _tag: 'Right', right: text });
    }),
    { numRuns: runs(1000) },
  );
});

test('an old block is replaced where it stands', () => {
  const written = value(withGuidance(`a\r\n${BEGIN}\r\nold\r\n${END}\r\nb`));
  expect(written).not.toMatch(/old|[^\r]\n/);
  expect(value(withoutGuidance(written))).toBe('a\r\nb');
});

test.each([[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END]].map((lines) => lines.join('\n')))(
  '%j is left alone',
  (text) => {
    expect([withGuidance(text)._tag, withoutGuidance(text)._tag]).toEqual(['Left', 'Left']);
  },
);

test('markers in a code block are no block', () => {
  const text = ['```', BEGIN, 'an example', END, '```', ''].join('\n');
  expect(value(withoutGuidance(text))).toBe(text);
});

test('the skill and the block are ASCII, so they suit a file in any such encoding', () => {
  expect(LOOP_SKILL + value(withGuidance(undefined))).toMatch(/^[\n -~]+$/);
});

test('any id becomes a fresh key that the config takes and the router serves', () => {
  const awkward = fc.constantFrom('claude-x', 'sonata-code', 'claude', '__proto__', 'a@high', 'x[1m]', '模型', 'a/');
  const ids = fc.array(fc.oneof(awkward, fc.string({ unit: 'binary', maxLength: 200 })));
  fc.assert(
    fc.property(fc.constantFrom('acme', 'claude', 'sonata'), ids, (gateway, all) => {
      const taken = new Set<string>();
      for (const id of all) {
        const key = modelKeyFor(gateway, id, taken);
        expect([taken.has(key), modelKey.decode(key)._tag]).toEqual([false, 'Right']);
        expect(key).toMatch(/^(?!claude-)[a-z0-9][\w.-]*$/);
        taken.add(key);
      }
    }),
  );
});

test.each([
  ['openai/gpt', { gateway: 'openai', id: 'gpt' }],
  ['openai/o9', { gateway: 'openrouter', id: 'openai/o9' }],
  ['openrouter/openai/gpt', { gateway: 'openrouter', id: 'openai/gpt' }],
  ['openai/unlisted', undefined],
  ['unlisted', undefined],
])('the model %s is %j', (text, name) => {
  const shelves = [
    { gateway: 'openrouter', ids: ['openai/gpt', 'openai/o9'], isComplete: true },
    { gateway: 'openai', ids: ['gpt'], isComplete: true },
  ];
  expect(value(resolveModelName(text, shelves))).toEqual(name);
});

test.each(ALLOW_RULES)('%s names a command that exists, and cannot match an approval', (rule) => {
  const [, name, flag] = /^Bash\(sonata ([a-z]+(?: [a-z]+)?)(?: --([a-z]+)|:\*)?\)$/.exec(rule);
  const command = commandTable.commands.find((each) => each.name === name);
  expect(Object.keys({ ...command.options, json: true })).toContain(flag ?? 'json');
  expect(name).not.toMatch(/^approve/);
});

test.each([
  'approve 0123abcd 1 --seen 7566a4 --yes',
  'agents --rank code-simple --order a,b',
  'agents --json --rank code-simple --order a,b',
  'agents --list --adopt-trials',
  'init --drop flash --yes',
])('no rule lets Claude run `sonata %s` unasked', (words) => {
  const matches = (rule) => {
    const [, start, anyArguments] = /^Bash\(sonata (.*?)(:\*)?\)$/.exec(rule);
    return anyArguments ? words.startsWith(start) : words === start;
  };
  expect(ALLOW_RULES.filter(matches)).toEqual([]);
});
