import * as t from 'io-ts';
import type { CapState, SpendRules, WatchedRules } from '../../ports/index.js';
import type { JsonFormat } from '../system/json-file.js';

const list = t.readonlyArray;
const shape = <Needed extends t.Props, Optional extends t.Props>(
  needed: Needed,
  optional: Optional,
): t.IntersectionC<[t.TypeC<Needed>, t.PartialC<Optional>]> => t.intersection([t.type(needed), t.partial(optional)]);

const rates = { input: t.number, cachedInput: t.number, cacheWrite: t.number, output: t.number };
const price = shape({ windows: list(shape({ from: t.number, to: t.number }, rates)) }, rates);

const Gateway = shape(
  {
    name: t.string,
    baseUrl: t.refinement(t.string, (url) => URL.canParse(url)),
    auth: t.keyof({ 'api-key': null, 'codex-oauth': null, 'copilot-oauth': null, session: null }),
    pricingProviders: list(t.string),
  },
  { billing: t.keyof({ subscription: null, metered: null }), includedUsd: t.number, price },
);

const Model = shape(
  { key: t.string },
  {
    native: t.type({ gateway: t.string, id: t.string, contextWindow: t.number }),
    harness: t.type({ name: t.string, id: t.string }),
    price,
  },
);

const Rules = shape(
  {
    budget: t.partial({ dailyUsd: t.number, taskUsd: t.number }),
    gateways: list(Gateway),
    models: list(Model),
    isTrusted: t.boolean,
  },
  { mainPath: t.string },
);
const Watched = t.type({ seen: Rules, kept: Rules });

const Stored = shape(
  {
    version: t.literal(1),
    projects: list(t.tuple([t.string, Watched])),
    folders: list(t.tuple([t.string, shape({ kept: list(t.string) }, { seen: t.string })])),
  },
  { machine: Watched },
);

const loadRules = (rules: t.TypeOf<typeof Rules>): SpendRules => ({
  ...rules,
  gateways: new Map(rules.gateways.map((gateway) => [gateway.name, gateway])),
  models: new Map(rules.models.map((model) => [model.key, model])),
});

const storeRules = (rules: SpendRules): t.TypeOf<typeof Rules> => ({
  ...rules,
  gateways: [...rules.gateways.values()],
  models: [...rules.models.values()],
});

const load = ({ seen, kept }: t.TypeOf<typeof Watched>): WatchedRules => ({
  seen: loadRules(seen),
  kept: loadRules(kept),
});

const store = ({ seen, kept }: WatchedRules): t.TypeOf<typeof Watched> => ({
  seen: storeRules(seen),
  kept: storeRules(kept),
});

export const STATE_FORMAT: JsonFormat<t.TypeOf<typeof Stored>, CapState> = {
  codec: Stored,
  empty: { projects: new Map(), folders: new Map() },
  load: ({ machine, projects, folders }) => ({
    machine: machine && load(machine),
    projects: new Map(projects.map(([path, watched]) => [path, load(watched)])),
    folders: new Map(folders),
  }),
  store: ({ machine, projects, folders }) => ({
    version: 1,
    machine: machine && store(machine),
    projects: [...projects].map(([path, watched]) => [path, store(watched)]),
    folders: [...folders],
  }),
};
