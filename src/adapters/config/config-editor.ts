import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { parse } from 'smol-toml';
import { decodeConfig } from '../../domain/config/decode.js';
import { formatKeyPath } from '../../domain/config/problem.js';
import type { ConfigDraft, ConfigEdit, ConfigEditor, ConfigPlace, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import type { Paths } from '../system/paths.js';
import { withLock, writeSharedFile } from '../system/write-file.js';
import { createLastGood, settingsOf } from './last-good.js';
import { realPathOf } from './lookup.js';
import { parseConfig } from './parse-config.js';
import { explainReadError, isPresent, readSmallFile } from './small-file.js';
import { editToml } from './toml/edit-toml.js';

function readBytes(path: string): Result<Buffer | undefined> {
  try {
    return right(isPresent(path) ? readSmallFile(path) : undefined);
  } catch (error) {
    return fail('bad-config', `${path}: ${explainReadError(error)}`);
  }
}

async function open({ path, scope }: ConfigPlace): Promise<Result<ConfigDraft>> {
  const bytes = readBytes(path);
  if (isLeft(bytes)) return bytes;
  const loaded = await parseConfig(path, scope, bytes.right ?? Buffer.alloc(0));
  if (isLeft(loaded)) return loaded;
  const before = bytes.right?.toString();
  return right({ ...loaded.right, before, after: before ?? '' });
}

function edit(draft: ConfigDraft, edits: readonly ConfigEdit[]): Result<ConfigDraft> {
  const refuse = (reasons: readonly string[]): Result<never> =>
    fail('bad-config', [`The change would break ${draft.path}, so it was not made:`, ...reasons].join('\n  '));
  try {
    const after = editToml(draft.after, edits);
    const config = decodeConfig(parse(after.replace(/^\uFEFF/, '')), draft.scope);
    if (isLeft(config)) return refuse(config.left.map(({ path, message }) => `${formatKeyPath(path)}: ${message}`));
    return right({ ...draft, after, config: config.right });
  } catch (error) {
    // The later lines of a parser's message quote the file, which may hold a secret.
    return refuse(messageOf(error).split('\n', 1));
  }
}

async function writeIfUnchanged(
  paths: Paths,
  { path, scope, config, before, after }: ConfigDraft,
): Promise<Result<void>> {
  const bytes = readBytes(path);
  if (isLeft(bytes)) return bytes;
  if (bytes.right?.toString() !== before)
    return fail('conflict', `${path} changed after sonata read it, so nothing was written. Run the command again.`);
  if (after !== before) await writeSharedFile(path, after);
  // What this save removes is meant, so nothing need wait to see whether it comes back.
  if (scope === 'machine') await createLastGood(paths).remember(settingsOf(config));
  return right(undefined);
}

export function createConfigEditor(paths: Paths): ConfigEditor {
  return {
    open,
    edit,

    save(draft) {
      // The lock is kept with sonata's state, so that not even a crash leaves it in the project.
      const name = createHash('sha256').update(realPathOf(draft.path)).digest('hex');
      return withLock(join(paths.state, 'locks', name), () => writeIfUnchanged(paths, draft)).catch((error: unknown) =>
        fail('bad-file', `Cannot write ${draft.path}: ${messageOf(error)}`),
      );
    },
  };
}
