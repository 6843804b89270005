import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { LoadedConfig, Problem, Result } from '../../ports/index.js';
import { surroundingsOf } from '../config/surroundings.js';
import type { Assignment, Caller, RouterContext } from './context.js';
import { isAlias, isClaudeModel, mentionsClaude, resolveModel } from './model-name.js';
import { NO_TOKEN, type Refusal } from './refusal.js';

const forbid = ({ message }: Problem): Either<Refusal, never> => left({ kind: 'forbidden', message });

/** The caller's config, and the folder that it was found from. */
export async function configOf(
  { configFiles, sessions }: RouterContext,
  caller: Caller,
): Promise<{ source: Result<LoadedConfig>; directory?: string }> {
  // The header comes from settings, which Claude Code also applies in subfolders and worktrees with their own config.
  const recorded =
    caller.session === undefined || caller.run ? undefined : (await sessions.find(caller.session))?.directory;
  // Only a caller with the token may choose which config is read.
  const named = caller.token === 'valid' ? caller.directory : undefined;
  const directory = recorded ?? named;
  if (directory === undefined) return { source: await configFiles.machine() };
  const source = await configFiles.forDirectory(directory);
  // A session's worktree may have been removed under it.
  const isGone = source._tag === 'Left' && source.left.kind === 'no-config';
  return isGone && named !== undefined
    ? { source: await configFiles.forDirectory(named), directory: named }
    : { source, directory };
}

async function assign(
  router: RouterContext,
  model: string,
  caller: Caller,
): Promise<Either<Refusal, Assignment | undefined>> {
  if (isClaudeModel(model)) return right(undefined);
  // A stale token hides the caller's config, so its model keys cannot be told from Claude's names.
  const isSurelyOurs = isAlias(model) || (caller.token === 'wrong' && !mentionsClaude(model));
  if (caller.token !== 'valid' && isSurelyOurs) return left(NO_TOKEN);

  const { source, directory } = await configOf(router, caller);
  if (source._tag === 'Left') {
    // Without its config any other name may be a model key, whose conversation must not go to Anthropic.
    if (mentionsClaude(model)) return right(undefined);
    return caller.token === 'valid' ? forbid(source.left) : left(NO_TOKEN);
  }

  const candidateList = resolveModel(model, source.right);
  if (candidateList._tag === 'Right' && !candidateList.right) return right(undefined);
  if (caller.token !== 'valid') return left(NO_TOKEN);
  if (candidateList._tag === 'Left') return candidateList;

  // A run on the claude harness sends a placeholder for a credential.
  const around = await surroundingsOf(router, source.right, caller.run ? undefined : caller.claudeCredential);
  if (around._tag === 'Left') return forbid(around.left);
  const project = directory === undefined ? undefined : await router.configFiles.mainRoot(directory);
  return right(
    candidateList.right && { caller, candidateList: candidateList.right, around: around.right, directory, project },
  );
}

/** Decides whose request this is. Gives nothing when it is Claude's own. */
export async function assignRequest(
  router: RouterContext,
  model: string,
  caller: Caller,
): Promise<Either<Refusal, Assignment | undefined>> {
  const assigned = await assign(router, model, caller);
  // A run was sent to one model, and its conversation must not reach Anthropic if that key leaves the config.
  if (caller.run && assigned._tag === 'Right' && !assigned.right)
    return left({ kind: 'forbidden', message: `The config has no model "${model}" for run ${caller.run.run}.` });
  return assigned;
}
