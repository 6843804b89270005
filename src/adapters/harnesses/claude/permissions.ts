// The rules of a claude run, which reads no settings but its own.
import { join } from 'node:path';
import { isRight } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { HarnessTask } from '../../../ports/index.js';
import { valueAt } from '../../claude-code/json-text.js';
import { checkoutsOf, userFolder } from '../../claude-code/locations.js';
import { readSettingsText } from '../../claude-code/settings-text.js';
import { realPathOf } from '../../config/lookup.js';
import { configsAround } from '../../shell/config-writes.js';
import { itemsOf } from '../../system/outside-data.js';
import { CONFIG_NAME } from '../../system/paths.js';

type Restriction = 'deny' | 'ask';

/** A rule's `/path` starts from its settings' own folder, here `root`, and `//path` from the top. */
function rulesIn(file: string, kind: Restriction, root: string): string[] {
  const settings = readSettingsText(file);
  const rules = isRight(settings) && settings.right ? valueAt(settings.right.text, ['permissions', kind]) : undefined;
  return itemsOf(rules)
    .filter(t.string.is)
    .map((rule) => rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_match, tool: string) => `${tool}(/${root}/`));
}

/** Those of the project in `from`, for work in `directory`. */
function projectRules(kind: Restriction, from: string, directory: string): string[] {
  const top = checkoutsOf(directory)[0];
  return [...new Set([from, ...checkoutsOf(from)])].flatMap((folder) => {
    const root = folder === from ? directory : (top ?? folder);
    const files = ['settings.json', 'settings.local.json'].map((name) => join(folder, '.claude', name));
    return files.flatMap((file) => rulesIn(file, kind, root));
  });
}

/** The rules of the user and of the project that restrict. Those that allow are left behind. */
const inherited = (kind: Restriction, { directory, copyOf }: HarnessTask, home: string): string[] => [
  ...rulesIn(join(userFolder(home), 'settings.json'), kind, userFolder(home)),
  ...projectRules(kind, copyOf ?? directory, directory),
  ...(copyOf === undefined ? [] : projectRules(kind, copyOf, copyOf)),
];

/** Any config by its name, and those that apply here by the files that they are links to. */
const configRules = (directory: string, home: string): string[] =>
  [
    `/**/${CONFIG_NAME}`,
    ...configsAround(directory, home)
      .map(realPathOf)
      .filter((path) => !path.endsWith(`/${CONFIG_NAME}`)),
  ].map((path) => `Edit(/${path})`);

export const permissionsFor = (task: HarnessTask, home: string): Record<Restriction, string[]> => ({
  deny: inherited('deny', task, home),
  // Otherwise the commands that Claude Code takes for reads, or for edits, would not wait.
  ask: ['Bash', 'Edit(.sonata/**)', ...configRules(task.directory, home), ...inherited('ask', task, home)],
});
