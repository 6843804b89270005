import { isLeft, right } from 'fp-ts/lib/Either.js';
import { SCHEMA_VERSION } from '../../../domain/config/defaults.js';
import type { Config, ModelConfig } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { nativeTableKeys, spelledOut, withNativeTablesRenamed } from '../legacy.js';
import { draftOf, editConfig, withDraft, withNotes, type Step } from '../plan.js';
import { tierEdits } from '../tier-lists.js';

const NATIVE_MODELS = { path: ['native', 'models'] };
const STAMP = { path: ['schema_version'], value: SCHEMA_VERSION };

const essence = (model: ModelConfig | undefined): string =>
  JSON.stringify([model?.native, model?.harness, model?.price]);

const missingFrom = ({ models }: Config, wanted: Config): ModelConfig[] =>
  [...wanted.models.values()].filter((model) => essence(models.get(model.key)) !== essence(model));

/** Stamps a new config, and rewrites one of the older shape so that it means what it meant. */
export const migrate: Step = (plan, session) => {
  const { configEditor } = session;
  const draft = draftOf(plan);
  if (draft.before === undefined) return editConfig(plan, session, [STAMP]);
  if (!draft.config.legacy) return right(plan);

  const clashes = nativeTableKeys(draft.after).map((key) => ({ path: ['models', key] }));
  const cleared = configEditor.edit(draft, [{ path: ['generate'] }, ...clashes]);
  if (isLeft(cleared)) return cleared;
  const renamed = { ...cleared.right, after: withNativeTablesRenamed(cleared.right.after) };
  const moved = configEditor.edit(renamed, [NATIVE_MODELS, { path: ['tiers'] }]);
  if (isLeft(moved)) return moved;
  const rest = missingFrom(moved.right.config, draft.config).flatMap(spelledOut);
  // A harness entry that has joined a native one is left over.
  const merged = [...moved.right.config.models.keys()]
    .filter((key) => !draft.config.models.has(key))
    .map((key) => ({ path: ['models', key] }));
  const migrated = configEditor.edit(renamed, [
    NATIVE_MODELS,
    STAMP,
    ...merged,
    ...rest,
    ...tierEdits(draft.config.tiers),
  ]);
  if (isLeft(migrated)) return migrated;

  const [lost] = missingFrom(migrated.right.config, draft.config);
  if (lost)
    return fail('conflict', `${draft.path}: init cannot move "${lost.key}" whole. Write it as [models."${lost.key}"].`);
  return right(withNotes(withDraft(plan, migrated.right), 'The config moves from [generate] to [models] and [tiers].'));
};
