// The files that the user's permission rules keep from the Read tool.
import { realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fieldsOf, itemsOf, parseJson } from '../system/outside-data.js';
import { readIfReadable } from '../system/read-file.js';
import { checkoutsOf, localSettings, userFolder } from './locations.js';

function patternsIn(file: string): string[] {
  // Trimming drops a byte order mark.
  const { deny, ask } = fieldsOf(fieldsOf(parseJson(readIfReadable(file)?.trim() ?? '')).permissions);
  return [...itemsOf(deny), ...itemsOf(ask)].flatMap((rule) => /^Read\((.+?)\/?\)$/.exec(String(rule))?.[1] ?? []);
}

/** As globs from `top`. A pattern that is not absolute is taken at any depth, which can only hide more. */
export function unreadableFiles(project: string, home: string, top: string): string[] {
  const files = [
    ...[project, ...checkoutsOf(project)].map(localSettings),
    join(project, '.claude', 'settings.json'),
    join(userFolder(home), 'settings.json'),
  ];
  return [...new Set(files.flatMap(patternsIn))].flatMap((pattern) => {
    if (!/^[/~]\//.test(pattern)) return `**/${pattern.replace(/^(\.{0,2}\/)+/, '')}`;
    const path = join(pattern.startsWith('~') ? realpathSync(home) : '/', pattern.slice(2));
    const fromTop = relative(top, path);
    if (!fromTop.startsWith('../')) return fromTop || '**';
    // A wildcard above the checkout may lead into it.
    const [fixed = '', wild] = path.split(/(?=[*?[])(.*)/s);
    return wild && top.startsWith(dirname(`${fixed}.`)) ? `**/${wild.replace(/^[^/]*\//, '')}` : [];
  });
}
