// The parts of the docs that follow from the rows in src/domain/known and from the config grammar. Each stands between
// two comments that name it.
import { KNOWN_HARNESSES } from '../src/domain/known/harnesses.js';
import { OTHER_PLANS } from '../src/domain/known/plans.js';
import { KNOWN_PROVIDERS } from '../src/domain/known/providers.js';
import { KNOWN_ROLES } from '../src/domain/known/roles.js';
import { configKeys } from './config-keys.js';

const code = (text: string): string => `\`${text}\``;
const yesOrNo = (flag: unknown): string => (flag ? 'yes' : 'no');

/** Padded as Prettier would. */
function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

const planVendors = new Set([
  ...KNOWN_PROVIDERS.filter(({ planPaths }) => planPaths).map(({ title }) => title),
  ...OTHER_PLANS.map(([vendor]) => vendor),
]);

const MODEL_NAMES = { 'gateway/id': code('<gateway>/<id>'), id: code('<id>'), key: "The model's key" };

/** By the file in `docs`, and then by the name in the comments. */
export const KNOWN_TABLES: Record<string, Record<string, string>> = {
  'providers.md': {
    presets: table(
      ['Preset', 'Provider', 'URL', 'Usual key variable'],
      KNOWN_PROVIDERS.map((row) => [
        code(row.name),
        row.title,
        code(row.baseUrl),
        [row.keyVariable, ...(row.otherKeyVariables ?? [])].map(code).join(', '),
      ]),
    ),
  },
  'money.md': { plans: `${[...planVendors].join(', ')}.` },
  'agents.md': {
    roles: table(
      ['Role', 'What it does', 'Read-only'],
      [...KNOWN_ROLES].map(([name, { does, isReadOnly }]) => [code(name), does, yesOrNo(isReadOnly)]),
    ),
  },
  'configuration.md': { keys: configKeys() },
  'harnesses.md': {
    harnesses: table(
      ['Harness', 'Tested release', 'Default `harness_id`'],
      [...KNOWN_HARNESSES].map(([name, { npmPackage, testedVersion, modelName }]) => [
        name,
        code(`${npmPackage}@${testedVersion}`),
        MODEL_NAMES[modelName],
      ]),
    ),
  },
};

export const withTables = (text: string, tables: Record<string, string>): string =>
  Object.entries(tables).reduce((page, [name, body]) => {
    const [begin, end] = [`<!-- ${name}: written by npm run docs -->`, `<!-- end of ${name} -->`];
    const [from, to] = [page.indexOf(begin), page.indexOf(end)];
    if (from < 0 || to < from) throw new Error(`The page needs the lines ${begin} and ${end}`);
    return `${page.slice(0, from)}${begin}\n\n${body}\n\n${page.slice(to)}`;
  }, text);
