// What in Claude Code's own settings keeps sonata's agents from their models.
import { isLeft } from 'fp-ts/lib/Either.js';
import { MILLION_SUFFIX } from '../../../domain/config/agent-name.js';
import { generatedAgents, type TierAgent } from '../../../domain/delegation/agents.js';
import { HARNESSES } from '../../../domain/known/harnesses.js';
import type { SettingsFile, SettingsLayer } from '../../../ports/index.js';
import { isRouted, WINDOW } from '../../client/client-env.js';
import { layersWithSharedWindow } from '../../client/client-layers.js';
import type { Check, ClientSetUp } from '../check.js';
import { failure, failureFrom, fine, listOf, note, orFine, run, type Finding } from '../finding.js';

export const routingLayer = ({ layers }: ClientSetUp): SettingsLayer | undefined =>
  layers.find(({ variables }) => isRouted(variables));

export const routeOnCommand = (layer: SettingsLayer | undefined): string =>
  layer?.level === 'user' ? 'sonata route on --global' : 'sonata route on';

export function fileDisablingHooks({ files }: ClientSetUp): SettingsFile | undefined {
  const strongest = files.find(({ disableAllHooks }) => disableAllHooks !== undefined);
  return strongest?.disableAllHooks ? strongest : undefined;
}

export const windowFindings = ({ layers }: ClientSetUp): Finding[] =>
  layersWithSharedWindow(layers).map(({ source, variables }) =>
    note('routing', `${source} holds every agent to ${variables[WINDOW] ?? ''} tokens`, run('sonata sync')),
  );

export const unset = (variable: string, { level, source }: SettingsLayer): string =>
  level === 'environment'
    ? `Run \`unset ${variable}\`, and take it out of your shell's profile.`
    : `Remove "${variable}" from "env" in ${source}.`;

/** CLAUDE_CODE_SUBAGENT_MODEL is not one of these: alone, it yields to the model that an agent's file names. */
const SWITCHES = {
  CLAUDE_CODE_SUBAGENT_MODEL_FORCE:
    "every agent runs on the session's model or CLAUDE_CODE_SUBAGENT_MODEL, not on its tier",
  CLAUDE_CODE_SIMPLE: "Claude Code runs neither sonata's agents nor its hooks",
  CLAUDE_CODE_SAFE_MODE: "Claude Code runs neither sonata's agents nor its hooks",
};

const switchedOff = ({ layers }: ClientSetUp): Finding[] =>
  Object.entries(SWITCHES).flatMap(([variable, effect]) => {
    const layer = layers.find(({ variables }) => variable in variables);
    if (!layer || !/^(1|true|yes|on)$/i.test(layer.variables[variable]?.trim() ?? '')) return [];
    return failure('settings', `${variable} is set in ${layer.source}, so ${effect}`, unset(variable, layer));
  });

/** The lists of all files count together, and an entry also admits the names that go on from it after a dash. */
function unavailableAliases({ files }: ClientSetUp, agents: readonly TierAgent[]): Finding[] {
  const file = files.find(({ availableModels }) => availableModels);
  const bare = (model: string): string => `${model.replace(MILLION_SUFFIX, '')}-`;
  const entries = files.flatMap(({ availableModels = [] }) => availableModels.map(bare));
  const barred = agents.filter(({ alias }) => !entries.some((entry) => bare(alias).startsWith(entry)));
  if (!file || barred.length === 0) return [];
  const detail = `"availableModels" puts these agents on the session's model: ${listOf(barred.map(({ name }) => name))}`;
  return [failure('settings', detail, `Add "sonata" to that list in ${file.path}.`)];
}

function deniedAgents({ files }: ClientSetUp, agents: readonly TierAgent[]): Finding[] {
  const rules = ['Agent', ...agents.map(({ name }) => `Agent(${name})`)];
  return files.flatMap(({ path, deny = [] }) =>
    deny
      .filter((rule) => rules.includes(rule))
      .map((rule) =>
        (rule === 'Agent' ? failure : note)(
          'settings',
          `the rule "${rule}" keeps Claude from starting ${rule === 'Agent' ? 'any' : 'that'} agent`,
          `Remove it from "permissions.deny" in ${path}.`,
        ),
      ),
  );
}

const settingsFindings = (client: ClientSetUp, agents: readonly TierAgent[]): Finding[] => [
  ...switchedOff(client),
  ...unavailableAliases(client, agents),
  ...deniedAgents(client, agents),
];

const { npmPackage, testedVersion } = HARNESSES.claude;
const INSTALL = `npm install -g ${npmPackage}`;

export const checkClaudeCode: Check = async ({ probes }) => {
  const name = 'Claude Code';
  const version = await probes.claudeVersion();
  if (isLeft(version)) {
    const { kind, message } = version.left;
    return [failure(name, kind === 'not-found' ? message : `\`claude --version\` failed: ${message}`, run(INSTALL))];
  }
  if (version.right === testedVersion) return [fine(name, version.right)];
  const detail = `${version.right} has not been tested with this sonata; ${testedVersion} has`;
  return [note(name, detail, `If agents misbehave, run \`${INSTALL}@${testedVersion}\`.`)];
};

export const checkSettings: Check = (_ports, { client, source }) => {
  const findings = [
    ...client.files.flatMap(({ path, problem }) => {
      const fix = `Correct ${path}. Until then none of it applies.`;
      return problem ? { ...failureFrom('settings', problem, fix), fix } : [];
    }),
    ...settingsFindings(client, source ? generatedAgents(source.config) : []),
  ];
  return Promise.resolve(orFine(findings, 'settings', 'nothing takes agents off their tiers'));
};
