import { isLeft, isRight } from 'fp-ts/lib/Either.js';
import { aliasOf, parseAgentName } from '../../../domain/config/agent-name.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import type { AgentFile } from '../../../ports/index.js';
import { planAgents, type SyncedAgent } from '../../agents/sync-agents.js';
import type { Check } from '../check.js';
import { failure, failureFrom, listOf, note, orFine, run, type Finding } from '../finding.js';

const NAME = 'agents';

function outOfStep(agents: readonly SyncedAgent[], present: readonly AgentFile[]): Finding[] {
  const exists = ({ path }: SyncedAgent): boolean => present.some((file) => file.path === path);
  const unwritten = agents.filter(({ outcome }) => outcome === 'written');
  const groups = [
    ['missing', unwritten.filter((agent) => !exists(agent)), 'sonata sync'],
    ['outdated', unwritten.filter(exists), 'sonata sync'],
    ['stale, with no tier behind them', agents.filter(({ outcome }) => outcome === 'stale'), 'sonata sync --prune'],
  ] as const;
  return groups
    .filter(([, group]) => group.length > 0)
    .map(([state, group, fix]) => failure(NAME, `${state}: ${listOf(group.map(({ name }) => name))}`, run(fix)));
}

/** `rival` is the file that Claude Code takes for the agent, in place of sonata's. */
function shadowed(name: string, { path, isOwned, text }: AgentFile): Finding {
  const detail = `${name} is shadowed by ${path}`;
  if (isOwned) return failure(NAME, `${detail}, left from another config`, run(`rm ${shellWord(path)}`));
  const agent = parseAgentName(name);
  const fix = "To have sonata's, rename that file and its `name:` line, then run `sonata sync`.";
  return agent && new RegExp(String.raw`^model:\s*["']?${aliasOf(agent)}(?![\w-])`, 'm').test(text)
    ? note(NAME, `${detail}, your own version, which sonata neither updates nor recognises as its agent`, fix)
    : failure(NAME, `${detail}, which does not run on its tier`, fix);
}

/** A session is also offered the agents of other configs, and only the config in use serves it. */
function unserved(others: readonly AgentFile[], wanted: readonly SyncedAgent[], config: string): Finding[] {
  const strays = others.filter((file) => file.isOwned && !wanted.some(({ name }) => name === file.name));
  if (strays.length === 0) return [];
  const detail = `offered here, but made for another config: ${listOf(strays.map(({ path }) => path))}`;
  return [note(NAME, detail, `Add their tiers to ${config}, or delete the files if no project uses them.`)];
}

export const checkAgents: Check = async ({ agentFiles, configFiles, probes }, { source, directory }) => {
  if (!source) return [];
  const plan = await planAgents({ agentFiles, configFiles }, source);
  if (isLeft(plan)) {
    const fix = plan.left.kind === 'bad-config' ? 'Correct that' : 'Make it readable';
    return [failureFrom(NAME, plan.left.message, `${fix}, then run \`sonata sync\`.`)];
  }
  const { folder, files: own, agents } = plan.right;
  const filesIn = async (folders: readonly string[]): Promise<AgentFile[]> =>
    (await Promise.all(folders.map((each) => agentFiles.list(each)))).filter(isRight).flatMap((list) => list.right);
  const folders = probes.agentFolders(directory);
  const stronger = await filesIn(folders.slice(0, Math.max(0, folders.indexOf(folder))));

  const wanted = agents.filter(({ outcome }) => outcome !== 'stale');
  const shadows = wanted.flatMap(({ name, path, outcome }) => {
    const file = own.find((each) => each.path === path);
    const rival = stronger.find((each) => each.name === name) ?? (outcome === 'hand-written' ? file : undefined);
    // A second checkout of the project holds the same agents.
    return !rival || (rival.isOwned && rival.text === file?.text) ? [] : shadowed(name, rival);
  });
  const findings = [...outOfStep(agents, own), ...shadows];
  if (wanted.length === 0) return [...findings, failure(NAME, 'the config has no [tiers]', run('sonata init'))];
  const others = await filesIn(folders.filter((each) => each !== folder));
  return [
    ...orFine(findings, NAME, `${wanted.length} up to date in ${folder}`),
    ...unserved(others, wanted, source.path),
  ];
};
