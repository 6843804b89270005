// What the router and the commands that manage it agree on.
import { join } from 'node:path';
import * as t from 'io-ts';
import type { RunningRouter } from '../../ports/index.js';
import { jsonFile, type JsonFile } from '../system/json-file.js';
import type { Paths } from '../system/paths.js';

export const HEALTH_PATH = '/__sonata_health';
export const CONTROL_PREFIX = '/__sonata/';
export const ACTIVITY_PATH = `${CONTROL_PREFIX}activity`;
export const STOP_PATH = `${CONTROL_PREFIX}stop`;

const Identity = t.type({ pid: t.number, port: t.number, version: t.string, startedAt: t.number });
export const Health = t.intersection([t.type({ sonata: t.literal(true) }), Identity]);

/** Names the router that last started, so that it is found even after the config's port has changed. */
export const routerRecord = ({ state }: Pick<Paths, 'state'>): JsonFile<RunningRouter | null> =>
  jsonFile<unknown, RunningRouter | null>(join(state, 'router.json'), {
    codec: t.unknown,
    empty: null,
    load: (stored) => (Identity.is(stored) ? stored : null),
    store: (router) => router,
  });
