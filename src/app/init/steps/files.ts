// The files that follow from the config: the config itself, the agents, the loop skill and the block in CLAUDE.md.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { planAgents } from '../../agents/sync-agents.js';
import { agentChanges, agentDeletion } from '../agent-changes.js';
import type { PendingChange } from '../changes.js';
import { guidanceChange, withGuidance } from '../guidance.js';
import { isLegacyAgent } from '../legacy.js';
import { isOwnedSkill, LOOP_SKILL } from '../loop-skill.js';
import { configOf, draftOf, withChanges, withNotes, type Step } from '../plan.js';

/** Goes first among the changes: it is the one that is refused if its file has changed meanwhile. */
export const planConfigs: Step = (plan, { configEditor }) => {
  const edited = [...new Set([draftOf(plan), plan.drafts.machine])].filter(
    ({ before = '', after }) => before !== after,
  );
  const changes = edited.map((draft): PendingChange => ({
    action: draft.before === undefined ? 'create' : 'update',
    path: draft.path,
    what: draft.scope === plan.scope ? undefined : 'what holds for every project',
    make: () => configEditor.save(draft),
  }));
  return right({ ...plan, changes: [...changes, ...plan.changes] });
};

export const planAgentFiles: Step = async (plan, session) => {
  const { prune } = session.request;
  // The screen shows what is deleted, and lets the user keep it.
  const pruning = session.mayAsk ? { prune: prune ?? true } : { prune, before: plan.saved };
  const planned = await planAgents(session, draftOf(plan), pruning);
  if (isLeft(planned)) return planned;
  const { agents, files } = planned.right;

  const legacy = files.filter((file) => isLegacyAgent(file, configOf(plan)));
  const deletions = prune ? legacy.map(({ path }) => agentDeletion(session, path)) : [];
  const spared = [...agents.filter(({ outcome }) => outcome === 'stale'), ...(prune ? [] : legacy)].map(
    ({ name }) => name,
  );
  const notes = agents
    .filter(({ outcome }) => outcome === 'hand-written')
    .map(({ name, path }) => `${path} is not sonata's, so it stays and ${name} is not generated.`);
  if (spared.length > 0)
    notes.push(`No tier calls for ${spared.join(', ')}. \`sonata init --prune\` deletes such agents.`);
  return right(withNotes(withChanges(plan, ...agentChanges(session, planned.right), ...deletions), ...notes));
};

export const planSkill: Step = async (plan, { setupFiles }) => {
  const path = plan.paths[plan.scope].skill;
  const read = await setupFiles.read(path);
  if (isLeft(read)) return read;
  const text = read.right;
  if (text !== undefined && !isOwnedSkill(text)) return right(withNotes(plan, `${path} is not sonata's, so it stays.`));
  // Git may have checked it out with other line ends.
  if (text?.replaceAll('\r\n', '\n') === LOOP_SKILL) return right(plan);
  const action = text === undefined ? 'create' : 'update';
  return right(withChanges(plan, { action, path, make: () => setupFiles.write(path, LOOP_SKILL) }));
};

export const planGuidance: Step = async (plan, session) => {
  const scope = session.request.guidance ?? plan.scope;
  if (scope === 'skip') return right(plan);
  const { guidance, hasAgentsFile } = plan.paths[scope];
  const roles = scope === plan.scope ? Object.keys(configOf(plan).tiers) : [];
  const { changes, notes } = await guidanceChange(session, guidance, (text) =>
    withGuidance(text, hasAgentsFile, roles),
  );
  const unread = guidance.endsWith('CLAUDE.md')
    ? []
    : [`Claude Code reads ${guidance} only on a disk that ignores case. Rename it to CLAUDE.md.`];
  return right(withNotes(withChanges(plan, ...changes), ...notes, ...unread));
};

/** Steps say `update` of the settings and of sonata's own files without looking whether those exist yet. */
export const markNewFiles: Step = async (plan, { setupFiles }) => {
  const changes = plan.changes.map(async (change): Promise<PendingChange> => {
    const read = await setupFiles.read(change.path);
    const isNew = change.action === 'update' && !isLeft(read) && read.right === undefined;
    return isNew ? { ...change, action: 'create' } : change;
  });
  return right({ ...plan, changes: await Promise.all(changes) });
};
