import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import writeFileAtomic from 'write-file-atomic';
import { headerIn, TOKEN_HEADER } from '../../app/client/client-env.js';
import type { Result, SettingsChange, SettingsEntry, SettingsFeature } from '../../ports/index.js';
import { destinationOf } from '../system/destination.js';
import type { Paths } from '../system/paths.js';
import { withLock } from '../system/write-file.js';
import { valueAt } from './json-text.js';
import { keepFromGit } from './keep-from-git.js';
import { recordPlaceOf } from './places.js';
import { addEntries } from './settings-edits.js';
import {
  forgetOrigin,
  receiptFor,
  receiptPath,
  storeReceipt,
  withoutFeature,
  type Receipt,
} from './settings-receipts.js';
import { checkSyntax, readSettingsText, variablesIn } from './settings-text.js';

const NO_SETTINGS = '{}\n';
const OWNER_ONLY = 0o600;

const hasToken = (text: string): boolean => headerIn(variablesIn(text), TOKEN_HEADER) !== undefined;

/** The text and the receipt with `entries` in place of what `feature` had. */
function edited(
  before: string,
  receipt: Receipt,
  feature: SettingsFeature,
  entries: readonly SettingsEntry[],
): { text: string; receipt: Receipt } {
  const base = withoutFeature(before, receipt, feature);
  const { text, added, filled } = addEntries(base.text, entries);
  return {
    // Entries that are all there already stay where they are.
    text: isDeepStrictEqual(valueAt(text, []), valueAt(before, [])) ? before : text,
    receipt: { ...receipt, features: { ...receipt.features, [feature]: added }, filled: [...base.filled, ...filled] },
  };
}

async function removeMade(file: string, { madeFolder }: Receipt): Promise<void> {
  await rm(file);
  if (madeFolder && readdirSync(dirname(file)).length === 0) await rmdir(dirname(file));
}

export function putSettings(
  paths: Paths,
  path: string,
  feature: SettingsFeature,
  entries: readonly SettingsEntry[],
): Promise<Result<SettingsChange>> {
  const { home, state } = paths;
  const file = destinationOf(path);
  const receiptFile = receiptPath(state, file);

  return withLock(receiptFile, async () => {
    const read = readSettingsText(file);
    if (isLeft(read)) return read;
    const { bom = '', text: found } = read.right ?? {};
    const before = checkSyntax(path, found?.trim() ? found : NO_SETTINGS, entries.length === 0);
    if (isLeft(before)) return before;
    const { text, receipt } = edited(before.right, receiptFor(state, file, before.right), feature, entries);
    if (entries.length > 0) await recordPlaceOf(paths, path);
    const isSecret = hasToken(text);
    if (text === before.right && !isSecret) return right({ changed: false });

    if (!found?.trim()) receipt.blank = found ?? null;
    if (mkdirSync(dirname(file), { recursive: true }) !== undefined) receipt.madeFolder = true;
    const ignored = isSecret && feature === 'routing' ? keepFromGit(file, home) : right(undefined);
    if (isLeft(ignored)) return ignored;

    const oldMode = found === undefined ? undefined : statSync(file).mode & 0o777;
    if (!hasToken(before.right)) receipt.mode = oldMode;
    const mode = isSecret ? (oldMode ?? OWNER_ONLY) & 0o700 : receipt.mode;
    const changed = text !== before.right || mode !== oldMode;
    const isBlankAgain = receipt.blank !== undefined && text.trim() === NO_SETTINGS.trim();

    // Whenever a write is cut short, the receipt covers what the file holds.
    if (entries.length > 0) await storeReceipt(receiptFile, receipt);
    if (isBlankAgain && receipt.blank === null) await removeMade(file, receipt);
    else if (changed) await writeFileAtomic(file, bom + (isBlankAgain ? (receipt.blank ?? '') : text), { mode });
    if (entries.length === 0) await storeReceipt(receiptFile, receipt);
    await forgetOrigin(state, before.right);
    return right({ changed, ignoredIn: ignored.right });
  });
}
