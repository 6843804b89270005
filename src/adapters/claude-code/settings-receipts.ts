import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import * as t from 'io-ts';
import { parse } from 'jsonc-parser';
import { headerIn, HEADERS, PROJECT_HEADER } from '../../app/client/client-env.js';
import type { SettingsFeature, Variables } from '../../ports/index.js';
import { destinationOf } from '../system/destination.js';
import { readIfPresent } from '../system/read-file.js';
import { writePrivateFile } from '../system/write-file.js';
import { isSonataStatusLine } from './hook-commands.js';
import { removeAt, valueAt } from './json-text.js';
import { localSettings } from './locations.js';
import { forgetProject } from './places.js';
import { withoutRoutingLeftovers } from './routing-leftovers.js';
import { Added, Filled, removeEntries, restoreEmptied } from './settings-edits.js';
import { variablesIn } from './settings-text.js';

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

function projectOf(variables: Variables): string | undefined {
  const header = headerIn(variables, PROJECT_HEADER);
  return header && unescape(header);
}

/** The project that settings were routed for, which is not where they are if it has moved since. */
export const routedProject = (text: string): string | undefined => projectOf(variablesIn(text));

export function projectIn({ features }: Receipt): string | undefined {
  const headers = features.routing?.find(({ path }) => path.at(-1) === HEADERS)?.value;
  return typeof headers === 'string' ? projectOf({ [HEADERS]: headers }) : undefined;
}

const projectReceipt = (state: string, project: string): string =>
  receiptPath(state, destinationOf(localSettings(project)));

/** The receipt of `file`, a real path. Settings that were moved or copied go by that of the place they came from. */
export function receiptFor(state: string, file: string, text: string): Receipt {
  const own = receiptPath(state, file);
  const origin = existsSync(own) ? undefined : routedProject(text);
  return readReceipt(origin ? projectReceipt(state, origin) : own);
}

/** Once settings that have moved have a receipt of their own, or need none. */
export async function forgetOrigin(state: string, text: string): Promise<void> {
  const origin = routedProject(text);
  if (!origin || existsSync(origin)) return;
  await rm(projectReceipt(state, origin), { force: true });
  await forgetProject(state, origin);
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
  if (feature === 'status-line' && isSonataStatusLine(valueAt(undone.text, ['statusLine'])))
    return restoreEmptied(removeAt(undone.text, ['statusLine']), undone.filled);
  return feature === 'routing' ? restoreEmptied(withoutRoutingLeftovers(undone.text), undone.filled) : undone;
}
