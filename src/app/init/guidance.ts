// Sonata's block in CLAUDE.md. Text here has one character for each byte of the file, so the block is ASCII.
import { isLeft, left, map, right, type Either } from 'fp-ts/lib/Either.js';
import { KNOWN_ROLES } from '../../domain/known/roles.js';
import type { Needs, Result, Role } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import type { PendingChange } from './changes.js';

const BEGIN = '<!-- sonata:begin -->';
const END = '<!-- sonata:end -->';
const BOM = '\xEF\xBB\xBF';

const GUIDANCE = `## Delegating with sonata

When you hand work to a subagent, prefer sonata's agents, where they are offered, to the built-in ones: \`code-*\` to
change files, \`review-*\` to check a change, \`explore-*\` to answer questions about the code, \`plan-*\` to plan. A role
with one agent has no suffix.

- Pick the cheapest tier that will finish: \`simple\` when no question is left open, \`normal\` by default, \`complex\` for a
  design decision or an unclear goal. Size alone does not make a task hard.
- Give a complete brief, and never pass a \`model\` argument: sonata picks the model.
- An agent may work in the background. Wait for its report, and do not start its task again or do it yourself.
- Review agents can read git's diff and log, so say which change to look at.
- Check what comes back. If it is wrong twice, go up a tier.
- \`sonata dispatch\` and \`wait\` exit with 0 only on DONE. RUNNING and PAUSED are no failures: follow the \`Next\` line,
  and do not start the task again. Add \`--check "<test command>"\` to a dispatch that writes, so that DONE means checked.
- These agents need sonata on this machine. If one fails because its \`sonata-*\` model may not exist or is unknown, try
  no other tier. Say only "sonata is not active in this session, so I am doing this myself", and do the work.`;

function addedRolesLines(roles: readonly Role[]): string[] {
  const added = roles.filter((role) => !KNOWN_ROLES.has(role)).map((role) => `\`${role}-*\``);
  return added.length > 0
    ? [`- Prefer these too, for the work that their descriptions name: ${added.join(', ')}.`]
    : [];
}

/** Claude Code reads AGENTS.md only where there is no CLAUDE.md, so a new one has to bring it in. */
const IMPORT_AGENTS = '@AGENTS.md';

const FENCED = /^ {0,3}(`{3,}|~{3,})[^`\r\n]*$[^]*?^ {0,3}\1[`~]*[ \t]*$/gm;
const MARKER = /^[ \t]*<!-- sonata:(begin|end) -->[ \t]*$/gm;

interface Parts {
  readonly bom: string;
  readonly before: string;
  /** What follows the end marker. Absent when there is no block. */
  readonly after?: string;
}

function split(whole: string): Either<string, Parts> {
  if (whole.includes('\0')) return left('is not UTF-8 text');
  const bom = whole.startsWith(BOM) ? BOM : '';
  const text = whole.slice(bom.length);
  // A marker in a code block is someone writing about markers.
  const markers = [...text.replace(FENCED, (code) => '.'.repeat(code.length)).matchAll(MARKER)];
  const [begin, end] = markers;
  if (!begin) return right({ bom, before: text });
  if (markers.length !== 2 || begin[1] !== 'begin' || end?.[1] !== 'end')
    return left(`does not have one ${BEGIN} and then one ${END}`);
  return right({ bom, before: text.slice(0, begin.index), after: text.slice(end.index + end[0].length) });
}

/**
 * The file with the block brought up to date, or added at its end. A new block ends in a line break only if the file
 * did, or did not exist, which is how `withoutGuidance` knows what to give back. The failure says what is wrong.
 */
export const withGuidance = (
  whole: string | undefined,
  hasAgentsFile = false,
  roles: readonly Role[] = [],
): Either<string, string> =>
  map(({ bom, before, after }: Parts) => {
    const newline = /\r?\n/.exec(whole ?? '')?.[0] ?? '\n';
    const imports = hasAgentsFile && (whole?.includes(BEGIN + newline + IMPORT_AGENTS) ?? true);
    const block = [
      BEGIN,
      ...(imports ? [IMPORT_AGENTS, ''] : []),
      ...GUIDANCE.split('\n'),
      ...addedRolesLines(roles),
      END,
    ].join(newline);
    if (after !== undefined) return bom + before + block + after;
    if (whole === undefined || before.endsWith('\n')) return bom + before + block + newline;
    return bom + before + (before && newline) + block;
  })(split(whole ?? ''));

/** Undefined when the block was the whole of a file that sonata made. */
export const withoutGuidance = (whole: string): Either<string, string | undefined> =>
  map(({ bom, before, after }: Parts) => {
    if (after === undefined) return whole;
    if (after === '') return bom + before.replace(/\r?\n$/, '');
    return bom + before + after.replace(/^\r?\n/, '') || undefined;
  })(split(whole));

/** Gives a file's new text, nothing to delete it, or what is wrong with it. */
type Rewrite = (text: string | undefined) => Either<string, string | undefined>;

export interface Findings {
  readonly changes: readonly PendingChange[];
  readonly notes: readonly string[];
}

/** The change, if any, that `rewrite` makes to a CLAUDE.md. A file that it cannot make sense of is left alone. */
export async function guidanceChange(
  { setupFiles }: Needs<'setupFiles'>,
  path: string,
  rewrite: Rewrite,
): Promise<Findings> {
  async function current(): Promise<Either<string, { before?: string; after?: string }>> {
    const before = await setupFiles.read(path);
    if (isLeft(before)) return left(before.left.message);
    const after = rewrite(before.right);
    if (isLeft(after)) return left(`${path} ${after.left}, so it is left as it is.`);
    return right({ before: before.right, after: after.right });
  }
  // The user may edit the file while the plan is on the screen.
  async function make(): Promise<Result<void>> {
    const latest = await current();
    return isLeft(latest) ? fail('conflict', latest.left) : setupFiles.write(path, latest.right.after);
  }

  const planned = await current();
  if (isLeft(planned)) return { changes: [], notes: [planned.left] };
  const { before, after } = planned.right;
  if (before === after) return { changes: [], notes: [] };
  const target = await setupFiles.checkWritable(path);
  const link = !isLeft(target) && target.right !== path ? `, through its link to ${target.right}` : '';
  const action = before === undefined ? 'create' : 'update';
  const change = {
    action: after === undefined ? 'delete' : action,
    path,
    what: `sonata's block${link}`,
    make,
  } as const;
  return { changes: [change], notes: [] };
}
