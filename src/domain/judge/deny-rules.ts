// Claude Code's permission rules, read widely. The client applies them itself: this only keeps a pass off their calls.
import type { JsonObject, ToolUseBlock } from '../../ports/index.js';

export const EDITS: readonly string[] = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'];

/** The other tools that a rule on one tool binds. */
const ALSO_BINDS = new Map([
  ['Bash', ['Monitor']],
  ['Edit', EDITS],
  ['Read', ['Grep', 'Glob', ...EDITS]],
  ['Task', ['Agent']],
]);

export interface CallSite {
  readonly directory: string;
  readonly home?: string;
  /** Nothing, where shell lines cannot be read. */
  commandsIn(line: string): readonly string[] | undefined;
}

export function readRule(rule: string): { readonly tool: string; readonly pattern?: string } {
  const [, tool = rule, pattern] = /^([^(]+)\((.+)\)$/s.exec(rule.trim()) ?? [];
  return { tool: tool.replace(/\(\)$/, '').trim(), pattern };
}

/** A pattern that is not absolute is taken at any depth, which can only match more. */
export function readPathPattern(pattern: string): {
  readonly from: 'root' | 'home' | 'anywhere';
  readonly glob: string;
} {
  const path = pattern.replace(/(?<=[^/~])\/$/, '');
  if (/^[/~]\//.test(path)) return { from: path.startsWith('~') ? 'home' : 'root', glob: path.slice(2) };
  return { from: 'anywhere', glob: path.replace(/^(\.{0,2}\/)+/, '') };
}

/** `*` stands for any text. */
function matches(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

const plain = (words: string): string =>
  words
    .replace(/["'\\]/g, '')
    .replace(/\s+/g, ' ')
    .trim();

/** A closing `:*` or ` *` stands for any further words, or none. */
function matchesWords(pattern: string, lines: readonly string[]): boolean {
  const prefix = plain(pattern.replace(/[: ]\*$/, ''));
  const forms = /[: ]\*$/.test(pattern) ? [prefix, `${prefix} *`, plain(pattern)] : [prefix];
  return lines.map(plain).some((line) => forms.some((form) => matches(form, line)));
}

function absolute(path: string, { directory, home = '' }: CallSite): string {
  const parts: string[] = [];
  const expanded = path.replace(/^~(?=\/|$)/, () => home);
  for (const part of (expanded.startsWith('/') ? expanded : `${directory}/${expanded}`).split('/'))
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  return `/${parts.join('/')}`;
}

function matchesPath(pattern: string, path: string, site: CallSite): boolean {
  const { from, glob } = readPathPattern(pattern);
  const start = { root: '', home: site.home ?? '*', anywhere: '*' }[from];
  const wide = glob
    .replace(/^\*\*\//, from === 'anywhere' ? '' : '*')
    .replace(/\*\*\/|\?|\[[^\]]*\]/g, '*')
    .replace(/\/\*\*$|\\/g, '');
  const whole = `${start}/${wide}`.replace(/\/$/, '').toLowerCase();
  return [whole, `${whole}/*`].some((form) => matches(form, absolute(path, site).toLowerCase()));
}

function matchesHost(pattern: string, url: string): boolean {
  if (!pattern.startsWith('domain:') || !URL.canParse(url)) return true;
  const domain = pattern.slice('domain:'.length).trim().toLowerCase();
  return [domain, `*.${domain}`].some((form) => matches(form, new URL(url).hostname.replace(/\.$/, '')));
}

/** As in `Agent(model:opus)`. */
function matchesArgument(pattern: string, input: JsonObject): boolean {
  const [, key = '', value = ''] = /^(\w+):(.*)$/s.exec(pattern) ?? [];
  const given = Object.hasOwn(input, key) ? input[key] : undefined;
  return given !== undefined && matches(value.trim(), typeof given === 'string' ? given : JSON.stringify(given));
}

/** A pattern that cannot be held against the call counts as a match. */
export function isDeniedBy(rule: string, { name, input }: ToolUseBlock, site: CallSite): boolean {
  const { tool, pattern } = readRule(rule);
  if (!matches(tool, name) && !name.startsWith(`${tool}__`) && !ALSO_BINDS.get(tool)?.includes(name)) return false;
  if (pattern === undefined || matchesArgument(pattern, input)) return true;
  const { command, url, skill, args, subagent_type: agent = 'general-purpose' } = input;
  const path = input.file_path ?? input.notebook_path ?? input.path;
  if (typeof command === 'string') {
    const commands = site.commandsIn(command);
    return !commands || matchesWords(pattern, [command, ...commands]);
  }
  if (typeof path === 'string') return matchesPath(pattern, path, site);
  if (typeof url === 'string') return matchesHost(pattern, url);
  if (typeof skill === 'string') {
    const named = skill.replace(/^\//, '');
    return matchesWords(pattern.replace(/^\//, ''), [named, `${named} ${typeof args === 'string' ? args : ''}`]);
  }
  return name !== 'Agent' || typeof agent !== 'string' || matches(pattern.toLowerCase(), agent.toLowerCase());
}
