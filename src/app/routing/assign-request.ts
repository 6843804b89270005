import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { isAlias, isClaudeModel, mentionsClaude, resolveModel } from '../../domain/routing/model-name.js';
import { NO_TOKEN, type Refusal } from '../../domain/routing/refusal.js';
import type { Problem } from '../../ports/index.js';
import { surroundingsOf } from '../surroundings.js';
import type { Assignment, Caller, Router } from './context.js';

const forbid = ({ message }: Problem): Either<Refusal, never> => left({ kind: 'forbidden', message });

async function directoryOf({ sessions }: Router, caller: Caller): Promise<string | undefined> {
  // The header comes from settings, which Claude Code also applies in subfolders and worktrees with their own config.
  const recorded = caller.session === undefined ? undefined : await sessions.find(caller.session);
  // Only a caller with the token may choose which config is read.
  return recorded?.directory ?? (caller.token === 'valid' ? caller.directory : undefined);
}

/** Decides whose request this is. Gives nothing when it is Claude's own. */
export async function assignRequest(
  router: Router,
  model: string,
  caller: Caller,
): Promise<Either<Refusal, Assignment | undefined>> {
  if (isClaudeModel(model)) return right(undefined);
  // A stale token hides the caller's config, so its model keys cannot be told from Claude's names.
  const isSurelyOurs = isAlias(model) || (caller.token === 'wrong' && !mentionsClaude(model));
  if (caller.token !== 'valid' && isSurelyOurs) return left(NO_TOKEN);

  const { configFiles } = router;
  const directory = await directoryOf(router, caller);
  const source = await (directory === undefined ? configFiles.machine() : configFiles.forDirectory(directory));
  if (source._tag === 'Left') {
    // Under a broken config any other name may be a model key, whose conversation must not go to Anthropic.
    const isClaudes = source.left.kind === 'no-config' ? !isAlias(model) : mentionsClaude(model);
    if (isClaudes) return right(undefined);
    return caller.token === 'valid' ? forbid(source.left) : left(NO_TOKEN);
  }

  const lineup = resolveModel(model, source.right);
  if (lineup._tag === 'Right' && !lineup.right) return right(undefined);
  if (caller.token !== 'valid') return left(NO_TOKEN);
  if (lineup._tag === 'Left') return lineup;

  const around = await surroundingsOf(router, source.right);
  if (around._tag === 'Left') return forbid(around.left);
  const project = directory === undefined ? undefined : await configFiles.projectRoot(directory);
  return right(lineup.right && { caller, lineup: lineup.right, around: around.right, project });
}
