import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as t from 'io-ts';
import { parse } from 'jsonc-parser';
import type { SettingsFeature } from '../../ports/index.js';
import { readIfPresent } from '../system/read-file.js';
import { writePrivateFile } from '../system/write-file.js';
import { withoutRoutingLeftovers } from './routing-leftovers.js';
import { Added, Filled, removeEntries, restoreEmptied } from './settings-edits.js';

/** What sonata has done to one settings file, kept so that it can be undone. */
const Receipt = t.intersection([
  t.type({ features: t.record(t.string, t.array(Added)), filled: t.array(Filled) }),
  t.partial({
    /** The file's mode before it got the token. */
    mode: t.number,
    /** The file had no JSON in it: this blank text, or null when it did not exist. */
    blank: t.union([t.string, t.null]),
    madeFolder: t.boolean,
  }),
]);
export type Receipt = t.TypeOf<typeof Receipt>;

export const receiptPath = (state: string, file: string): string =>
  join(state, 'settings', `${createHash('sha256').update(file).digest('hex').slice(0, 32)}.json`);

export function readReceipt(path: string): Receipt {
  const stored: unknown = parse(readIfPresent(path) ?? '');
  return Receipt.is(stored) ? stored : { features: {}, filled: [] };
}

const hasEntries = ({ features }: Receipt): boolean => Object.values(features).flat().length > 0;

export const storeReceipt = (path: string, receipt: Receipt): Promise<void> =>
  hasEntries(receipt) ? writePrivateFile(path, JSON.stringify(receipt)) : rm(path, { force: true });

export function withoutFeature(
  text: string,
  { features, filled }: Receipt,
  feature: SettingsFeature,
): { text: string; filled: Filled[] } {
  const undone = restoreEmptied(removeEntries(text, features[feature] ?? []), filled);
  return feature === 'routing' ? restoreEmptied(withoutRoutingLeftovers(undone.text), undone.filled) : undone;
}
