import { join } from 'node:path';
import { isLeft } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { SettingsFile } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { isSonataHook } from '../claude-code/hook-commands.js';
import { valueAt } from '../claude-code/json-text.js';
import { checkoutsOf, userFolder } from '../claude-code/locations.js';
import { checkSyntax, readSettingsText } from '../claude-code/settings-text.js';
import type { Paths } from '../system/paths.js';

const Strings = t.array(t.string);
const Group = t.intersection([t.type({ hooks: t.UnknownArray }), t.partial({ matcher: t.string })]);
const Hook = t.type({ command: t.string });

const matches = (tool: string, matcher = ''): boolean =>
  matcher.split('|').some((name) => ['', '*', tool].includes(name));

function describe(path: string, text: string): SettingsFile {
  const at = <A>(codec: t.Type<A>, ...keys: string[]): A | undefined => {
    const value = valueAt(text, keys);
    return codec.is(value) ? value : undefined;
  };
  const hookBefore = (tool: string): string | undefined =>
    (at(t.UnknownArray, 'hooks', 'PreToolUse') ?? [])
      .filter(Group.is)
      .flatMap(({ matcher, hooks }) => (matches(tool, matcher) ? hooks : []))
      .filter(Hook.is)
      .find(isSonataHook)?.command;
  return {
    path,
    disableAllHooks: at(t.boolean, 'disableAllHooks'),
    availableModels: at(Strings, 'availableModels'),
    deny: at(Strings, 'permissions', 'deny'),
    model: at(t.string, 'model'),
    defaultMode: at(t.string, 'permissions', 'defaultMode'),
    delegationHook: hookBefore('Agent'),
    lacksEditHook: !['Write', 'Edit'].every(hookBefore),
  };
}

function read(path: string): SettingsFile[] {
  try {
    const file = readSettingsText(path);
    if (isLeft(file)) return [{ path, problem: file.left.message }];
    if (!file.right?.text.trim()) return [];
    const text = checkSyntax(path, file.right.text);
    return [isLeft(text) ? { path, problem: text.left.message } : describe(path, text.right)];
  } catch (error) {
    return [{ path, problem: `Cannot read ${path}: ${messageOf(error)}` }];
  }
}

export function settingsFiles({ home }: Paths, projectRoot: string): SettingsFile[] {
  const paths = [
    ...[...checkoutsOf(projectRoot).toReversed(), projectRoot].map((top) =>
      join(top, '.claude', 'settings.local.json'),
    ),
    join(projectRoot, '.claude', 'settings.json'),
    join(userFolder(home), 'settings.json'),
  ];
  return [...new Set(paths)].flatMap(read);
}
