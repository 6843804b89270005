import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { DiscoveredModel, Harness, HarnessFinding, Result } from '../../../ports/index.js';
import { fail, messageOf } from '../../../ports/problem.js';
import { findProgram } from '../../system/find-program.js';
import { parseJson } from '../../system/outside-data.js';
import type { Paths } from '../../system/paths.js';
import { failureOf, inScratch } from '../acp/built-in.js';
import { releaseOf, versionFinding } from '../inspection.js';
import { query, type Answer } from '../program.js';
import { privateHome, readConfig, usersHome, type Table } from './private-home.js';
import { runReasonix } from './run.js';

const RELEASE = releaseOf('reasonix');

const Provider = t.intersection([
  t.type({ name: t.string, key_present: t.boolean }),
  t.partial({ models: t.array(t.string), api_key_env: t.string, context_window: t.number }),
]);
const Diagnosis = t.type({
  providers: t.union([t.array(Provider), t.null]),
  sandbox: t.type({ available: t.boolean }),
});
type Diagnosis = t.TypeOf<typeof Diagnosis>;

const usableProviders = ({ providers }: Diagnosis): t.TypeOf<typeof Provider>[] =>
  (providers ?? []).filter((provider) => provider.key_present || !provider.api_key_env);

const modelsOf = (diagnosis: Diagnosis): DiscoveredModel[] =>
  usableProviders(diagnosis).flatMap(({ name, models = [], context_window: contextWindow }) =>
    models.map((model) => ({ id: `${name}/${model}`, provider: name, ...(contextWindow ? { contextWindow } : {}) })),
  );

function loginFinding(diagnosis: Diagnosis): HarnessFinding {
  const names = usableProviders(diagnosis).map(({ name }) => name);
  return names.length > 0
    ? { name: 'login', status: 'ok', detail: names.join(', ') }
    : { name: 'login', status: 'fail', detail: 'no provider has a key', fix: 'reasonix setup' };
}

const sandboxFinding = ({ sandbox }: Diagnosis): HarnessFinding =>
  sandbox.available
    ? { name: 'sandbox', status: 'ok', detail: 'available' }
    : {
        name: 'sandbox',
        status: 'note',
        detail: 'none is available, so it runs commands in bypassPermissions mode only',
        fix: 'Install bubblewrap.',
      };

export function createReasonix({ home }: Paths, env = process.env): Harness {
  const users = usersHome(home, env);
  const ask = (config: Table, ...args: string[]): Promise<Answer> =>
    inScratch((cwd) => query({ command: 'reasonix', args, cwd, env: { ...env, ...privateHome(cwd, users, config) } }));

  async function diagnose(): Promise<Result<Diagnosis>> {
    try {
      const { isInstalled, stdout } = await ask(readConfig(users), 'doctor', '--json');
      if (!isInstalled) return fail('not-found', 'reasonix is not installed, or not on the PATH');
      const diagnosis: unknown = parseJson(stdout);
      if (Diagnosis.is(diagnosis)) return right(diagnosis);
      return fail('unavailable', 'reasonix did not describe its set-up. Run `reasonix doctor` to see why.');
    } catch (error) {
      return fail('bad-file', messageOf(error));
    }
  }

  return {
    usage: 'per-call',
    refusalOf: () => undefined,
    run: (task, host) => runReasonix(home, task, host).catch((error: unknown) => failureOf('reasonix', error)),
    isInstalled: () => Promise.resolve(findProgram('reasonix', env) !== undefined),
    async check() {
      const version = versionFinding(RELEASE, await ask({}, '--version'));
      if (version.status === 'fail') return [version];
      const diagnosis = await diagnose();
      if (isLeft(diagnosis)) return [version, { name: 'login', status: 'fail', detail: diagnosis.left.message }];
      return [version, loginFinding(diagnosis.right), sandboxFinding(diagnosis.right)];
    },
    discover: async () => map(modelsOf)(await diagnose()),
  };
}
