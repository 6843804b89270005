// The files that the user's permission rules keep from the Read tool.
import { realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { readPathPattern, readRule } from '../../domain/judge/deny-rules.js';
import { fieldsOf, itemsOf, parseJson } from '../system/outside-data.js';
import { readIfReadable } from '../system/read-file.js';
import { checkoutsOf, localSettings, userFolder } from './locations.js';

function patternsIn(file: string): string[] {
  // Trimming drops a byte order mark.
  const { deny, ask } = fieldsOf(fieldsOf(parseJson(readIfReadable(file)?.trim() ?? '')).permissions);
  const rules = [...itemsOf(deny), ...itemsOf(ask)].map((rule) => readRule(String(rule)));
  return rules.flatMap(({ tool, pattern }) => (tool === 'Read' && pattern ? pattern : []));
}

/** As globs from `top`. */
export function unreadableFiles(project: string, home: string, top: string): string[] {
  const files = [
    ...[project, ...checkoutsOf(project)].map(localSettings),
    join(project, '.claude', 'settings.json'),
    join(userFolder(home), 'settings.json'),
  ];
  return [...new Set(files.flatMap(patternsIn))].flatMap((pattern) => {
    const { from, glob } = readPathPattern(pattern);
    if (from === 'anywhere') return `**/${glob}`;
    const path = join(from === 'home' ? realpathSync.native(home) : '/', glob);
    const fromTop = relative(top, path);
    if (!fromTop.startsWith('../')) return fromTop || '**';
    // A wildcard above the checkout may lead into it.
    const [fixed = '', wild] = path.split(/(?=[*?[])(.*)/s);
    return wild && top.startsWith(dirname(`${fixed}.`)) ? `**/${wild.replace(/^[^/]*\//, '')}` : [];
  });
}
