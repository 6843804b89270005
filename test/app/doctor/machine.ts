import { FakePorts } from '@sonata/domain/testing';
import { right } from 'fp-ts/lib/Either.js';
import { syncAgents } from '../../../src/app/agents/sync-agents.js';
import { clientVariables, withoutRouting } from '../../../src/app/client/client-env.js';
import { diagnose } from '../../../src/app/doctor/doctor.js';
import { configOf } from '../../domain/routing/fake-router.js';
import { FakeAgentFiles } from '../../fakes/agent-files.js';
import { FakeModelLists } from '../../fakes/model-lists.js';
import { FakeProbes } from '../../fakes/probes.js';
import { FakeTeam } from '../../fakes/team.js';

export const PRICE = { input: 1, output: 2 };
export const SETTINGS = '/home/settings.json';

export const layer = (level, source, variables, hasHooks = false) => ({
  level,
  source,
  variables,
  ownVariables: withoutRouting(variables),
  hasHooks,
});

const labelOf = ({ ok, fix }) => (ok && (fix ? 'note' : 'ok')) || 'FAIL';

/** A healthy, routed machine on fake ports, with no catalog and its router down. */
export async function machine(models = { first: { price: PRICE } }, extra = {}) {
  const fakes = {
    ...new FakePorts(),
    agentFiles: new FakeAgentFiles(),
    modelLists: new FakeModelLists(),
    probes: new FakeProbes(),
  };
  fakes.configFiles.setMachine(configOf(models, extra));
  fakes.credentials.stored = new Map(Object.keys(models).map((name) => [name, ['key']]));
  fakes.probes.settings = [{ path: SETTINGS, delegationHook: 'hook' }];
  const sync = async () => syncAgents(fakes, (await fakes.configFiles.forDirectory('/work')).right, { prune: true });
  await sync();

  const self = {
    ...fakes,
    sync,
    router: undefined,
    stranger: undefined,
    layers: [
      layer('user', SETTINGS, clientVariables({ port: 4100, token: 'fake-token', clientVerdicts: true }, {}), true),
    ],
    async diagnose(live = false) {
      const ports = {
        ...self,
        clientSettings: { layers: async () => right(self.layers) },
        harnesses: { get: async () => ({ check: async () => [] }) },
        team: new FakeTeam(),
        routerProcess: { find: async () => self.router, strangerOn: async () => self.stranger },
      };
      return (await diagnose(ports, '/work', { live })).right;
    },
    /** The findings whose name starts so, each as one line. */
    async says(prefix, live = false) {
      const { checks } = await self.diagnose(live);
      return checks
        .filter(({ name }) => name.startsWith(prefix))
        .map((each) => `${labelOf(each)} ${each.detail}${each.fix ? ` -> ${each.fix}` : ''}`)
        .join('\n');
    },
  };
  return self;
}
