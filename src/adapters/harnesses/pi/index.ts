import { isLeft } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { DiscoveredModel, Harness, HarnessFinding, Result } from '../../../ports/index.js';
import type { Paths } from '../../system/paths.js';
import { isOlder } from '../../system/version.js';
import { conversing } from '../conversation.js';
import { askVersion, inspect, isOnPath, releaseOf, versionFinding, versionIn } from '../inspection.js';
import { launchFor } from './launch.js';
import { connectPi, Model, RPC_MODE } from './rpc.js';
import { PiSession } from './session.js';

const PI = releaseOf('pi');
const OLDEST_NODE = '22.19.0';

const Available = t.type({ models: t.array(Model) });

/** pi offers only the models that it has a key or a login for. */
const discover = (): Promise<Result<DiscoveredModel[]>> =>
  inspect(
    (cwd) => ({ command: 'pi', args: [...RPC_MODE, '--no-session', '--no-mcp', '--offline'], cwd, env: process.env }),
    async (program) => {
      const { models } = await connectPi(program, () => undefined)({ type: 'get_available_models' }, Available);
      return models.map(({ provider, id, contextWindow }) => ({ id: `${provider}/${id}`, provider, contextWindow }));
    },
  );

/** pi runs on the PATH's Node, which need not be sonata's. */
async function nodeFinding(): Promise<HarnessFinding | undefined> {
  const version = versionIn((await askVersion('node')).stdout);
  if (!version || !isOlder(version, OLDEST_NODE)) return undefined;
  const detail = `pi needs Node ${OLDEST_NODE} or later, and the PATH has ${version}`;
  return { name: 'node', status: 'fail', detail, fix: 'Put a newer Node first on the PATH, then install pi again.' };
}

async function loginFinding(): Promise<HarnessFinding> {
  const name = 'login';
  const models = await discover();
  if (isLeft(models)) return { name, status: 'fail', detail: models.left.message };
  const providers = [...new Set(models.right.map(({ provider }) => provider))];
  return providers.length > 0
    ? { name, status: 'ok', detail: `has a key or a login for ${providers.join(', ')}` }
    : { name, status: 'fail', detail: 'pi has no key or login for any model', fix: 'Run `pi`, then `/login`.' };
}

export const createPi = (_paths: Paths): Harness => ({
  usage: 'per-call',
  refusalOf: () => undefined,
  run: conversing(launchFor, PiSession),
  isInstalled: () => isOnPath(PI),
  async check() {
    const answer = await askVersion(PI.command);
    const version = versionFinding(PI, answer);
    const second = version.status === 'fail' ? answer.isInstalled && (await nodeFinding()) : await loginFinding();
    return second ? [version, second] : [version];
  },
  discover,
});
