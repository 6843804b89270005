// Looks at Claude Code's settings as their writer would, without writing.
import { flatMap, isLeft, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { ALLOW_LIST_PATH } from '../../app/init/allow-list.js';
import type { Result, SettingsContents, SettingsEntry, SettingsFeature } from '../../ports/index.js';
import { HOOK_EVENTS } from '../claude-code/hook-entries.js';
import { valueAt } from '../claude-code/json-text.js';
import { excludeFileFor } from '../claude-code/keep-from-git.js';
import { addEntries } from '../claude-code/settings-edits.js';
import { receiptFor, withoutFeature } from '../claude-code/settings-receipts.js';
import { checkSyntax, readSettingsText } from '../claude-code/settings-text.js';
import { destinationOf } from '../system/destination.js';
import { itemsOf } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';

const itemAt = (path: readonly string[]): SettingsEntry => ({ path, value: '', isItem: true });

/** Entries that need the same objects and lists as each feature's real ones. */
const SAMPLES: Readonly<Record<SettingsFeature, readonly SettingsEntry[]>> = {
  routing: [{ path: ['env', 'SAMPLE'], value: '' }, ...HOOK_EVENTS.map((event) => itemAt(['hooks', event]))],
  'allow-list': [itemAt(ALLOW_LIST_PATH)],
  'status-line': [],
};

function textOf(file: string): Result<string> {
  const read = readSettingsText(file);
  return isLeft(read) ? read : right(read.right?.text.trim() ? read.right.text : '{}');
}

export function settingsContents({ state }: Paths, file: string): Result<SettingsContents> {
  const text = textOf(file);
  if (isLeft(text)) return text;
  const receipt = receiptFor(state, destinationOf(file), text.right);
  const features = (Object.keys(SAMPLES) as SettingsFeature[]).filter(
    (feature) => withoutFeature(text.right, receipt, feature).text !== text.right,
  );
  const checked = checkSyntax(file, text.right, true);
  if (isLeft(checked) && features.length > 0) return checked;
  const allowed = valueAt(text.right, [...ALLOW_LIST_PATH]);
  const rest = features.reduce((left, feature) => withoutFeature(left, receipt, feature).text, text.right);
  const isAllOurs = receipt.blank === null && /^\{\s*\}$/.test(rest.trim());
  return right({ features, isAllOurs, allowed: itemsOf(allowed).filter(t.string.is) });
}

export function checkSettings({ home }: Paths, file: string, feature: SettingsFeature): Result<string | undefined> {
  const checked = flatMap(textOf(file), (text) => checkSyntax(file, text));
  if (isLeft(checked)) return checked;
  // Throws where the user has something else in the place of an object or a list.
  addEntries(checked.right, SAMPLES[feature]);
  return feature === 'routing' ? excludeFileFor(destinationOf(file), home) : right(undefined);
}
