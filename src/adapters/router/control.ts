// What the router and the commands that manage it agree on.
import * as t from 'io-ts';
import type { RunningRouter } from '../../ports/index.js';
import { jsonFile, type JsonFile } from '../system/json-file.js';
import { routerRecordPath, type Paths } from '../system/paths.js';

export const HEALTH_PATH = '/__sonata_health';
export const CONTROL_PREFIX = '/__sonata/';
export const ACTIVITY_PATH = `${CONTROL_PREFIX}activity`;
export const STOP_PATH = `${CONTROL_PREFIX}stop`;

const Identity = t.type({ pid: t.number, port: t.number, version: t.string, startedAt: t.number });
export const Health = t.intersection([t.type({ sonata: t.literal(true) }), Identity]);

/** By this, a router is found even after the config's port has changed. */
export const routerRecord = (paths: Paths): JsonFile<RunningRouter | null> =>
  jsonFile<unknown, RunningRouter | null>(routerRecordPath(paths), {
    codec: t.unknown,
    empty: null,
    load: (stored) => (Identity.is(stored) ? stored : null),
    store: (router) => router,
  });
