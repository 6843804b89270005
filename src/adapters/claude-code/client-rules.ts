import { execFile } from 'node:child_process';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { RecentMap } from '../../domain/routing/recent-map.js';
import type { AutoModeRules, ClientRules, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { spellingsIn } from '../shell/commands.js';
import { findProgram } from '../system/find-program.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';

const TIME_LIMIT_MS = 10_000;
const VERSIONS = 8;

const list = t.array(t.string);
const Rules = t.type({ environment: list, hard_deny: list, soft_deny: list, allow: list });

/** The client writes to its home on every start, so it gets an empty one, and no login. */
async function printDefaults(program: string): Promise<Result<AutoModeRules>> {
  let home: string | undefined;
  try {
    home = await mkdtemp(join(tmpdir(), 'sonata-rules-'));
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
    const options = { cwd: home, env, timeout: TIME_LIMIT_MS, killSignal: 'SIGKILL' } as const;
    const running = promisify(execFile)(program, ['auto-mode', 'defaults'], options);
    running.child.stdin?.end();
    const printed: unknown = parseJson((await running).stdout);
    return Rules.is(printed) && printed.soft_deny.length > 0
      ? right(printed)
      : fail('unavailable', `\`${program} auto-mode defaults\` printed no rules`);
  } catch (error) {
    return fail('unavailable', (error as Error).message.split('\n', 2).join(' ').trim());
  } finally {
    if (home) await rm(home, { recursive: true, force: true }).catch(() => undefined);
  }
}

export function createClientRules({ home }: Paths): ClientRules {
  const known = new RecentMap<string, Promise<Result<AutoModeRules>>>(VERSIONS);

  async function defaultsOf(program: string): Promise<Result<AutoModeRules>> {
    const file = await stat(program).catch(() => undefined);
    // An update replaces the file, or points its link at another.
    const version = `${program} ${file?.ino} ${file?.ctimeMs}`;
    const rules = await known.memo(version, () => printDefaults(program));
    if (rules._tag === 'Left') known.delete(version);
    return rules;
  }

  return {
    commandsIn: spellingsIn,
    async defaults(program) {
      let rules: Result<AutoModeRules> = fail('not-found', '`claude` is not on the PATH');
      const names = [program ?? [], 'claude', join(home, '.local', 'bin', 'claude')].flat();
      for (const found of new Set(names.flatMap((name) => findProgram(name, process.env) ?? []))) {
        rules = await defaultsOf(found);
        if (rules._tag === 'Right') break;
      }
      return rules;
    },
  };
}
