import { stripVTControlCharacters } from 'node:util';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { DiscoveredModel, Harness, HarnessFinding, Result } from '../../../ports/index.js';
import { fail, messageOf } from '../../../ports/problem.js';
import { findProgram } from '../../system/find-program.js';
import { parseJson } from '../../system/outside-data.js';
import type { Paths } from '../../system/paths.js';
import { failureOf, inScratch } from '../acp/built-in.js';
import { releaseOf, versionFinding } from '../inspection.js';
import { query, type Answer } from '../program.js';
import { privateHome } from './private-home.js';
import { runOpencode } from './run.js';

const RELEASE = releaseOf('opencode');

const Model = t.type({
  id: t.string,
  providerID: t.string,
  limit: t.type({ context: t.number }),
});

/** Each model is a line with its name, then an indented JSON object. */
const modelsIn = (listing: string): DiscoveredModel[] =>
  (listing.match(/^\{$[^]*?^\}$/gm) ?? [])
    .map(parseJson)
    .flatMap((model) => (Model.is(model) ? [model] : []))
    .map(({ id, providerID, limit }) => ({
      id: `${providerID}/${id}`,
      provider: providerID,
      ...(limit.context > 0 && { contextWindow: limit.context }),
    }));

function loginFinding(models: Result<DiscoveredModel[]>): HarnessFinding {
  if (isLeft(models)) return { name: 'login', status: 'fail', detail: models.left.message };
  const providers = [...new Set(models.right.map(({ provider }) => provider))];
  // Its own provider is always listed, for the free models.
  return providers.some((provider) => provider !== 'opencode')
    ? { name: 'login', status: 'ok', detail: providers.join(', ') }
    : { name: 'login', status: 'note', detail: "it has opencode's own models only", fix: 'opencode auth login' };
}

export function createOpencode({ home }: Paths, env = process.env): Harness {
  const ask = (...args: string[]): Promise<Answer> =>
    inScratch((cwd) => {
      const quiet = { OPENCODE_DISABLE_MODELS_FETCH: '1' };
      return query({ command: 'opencode', args, cwd, env: { ...env, ...privateHome(cwd, home, env).env, ...quiet } });
    });

  async function discover(): Promise<Result<DiscoveredModel[]>> {
    try {
      const { isInstalled, succeeded, stdout, stderr } = await ask('models', '--verbose');
      if (!isInstalled) return fail('not-found', 'opencode is not installed, or not on the PATH');
      if (succeeded) return right(modelsIn(stdout));
      const [reason = ''] = stripVTControlCharacters(stderr).trim().split('\n');
      return fail(
        'unavailable',
        `opencode did not list its models. Run \`opencode models\` to see why. ${reason}`.trim(),
      );
    } catch (error) {
      return fail('bad-file', `opencode: ${messageOf(error)}`);
    }
  }

  return {
    usage: 'per-call',
    refusalOf: () => undefined,
    run: (task, host) => runOpencode(home, task, host).catch((error: unknown) => failureOf('opencode', error)),
    isInstalled: () => Promise.resolve(findProgram('opencode', env) !== undefined),
    async check() {
      // Even this makes folders in its home.
      const answer = await inScratch((cwd) =>
        query({ command: 'opencode', args: ['--version'], cwd, env: { PATH: env.PATH, HOME: cwd } }),
      );
      const version = versionFinding(RELEASE, answer);
      return version.status === 'fail' ? [version] : [version, loginFinding(await discover())];
    },
    discover,
  };
}
