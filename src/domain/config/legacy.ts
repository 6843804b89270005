// The shape before tiers: [generate.native] lists keys of [native.models], and [generate.roles] keys of [models].
import type { Candidate, Config, GatewayConfig, ModelConfig, Role, RoleTiers } from '../../ports/index.js';
import { bareId } from '../known/model-facts.js';
import { ROLES } from '../known/roles.js';
import type { WrittenConfig, WrittenModel } from './grammar.js';
import { MODELS, resolveModels } from './models.js';
import { resolveTiers, slotOf } from './rankings.js';
import type { Declared, Reading } from './reading.js';

const NATIVE_MODELS = ['native', 'models'];

export const isLegacy = ({ generate, native }: WrittenConfig): boolean =>
  generate !== undefined || native?.models !== undefined;

/**
 * Puts both tables in one. Entries for the same upstream model become one model with two routes, and a harness entry
 * whose key is taken becomes `<harness>-<key>`. `moved` gives the key under which a [models] entry is now ranked.
 */
function mergeModels(natives: ReadonlyMap<string, ModelConfig>, others: ReadonlyMap<string, ModelConfig>) {
  const models = new Map(natives);
  const moved = new Map<string, string>();
  const unpaired = new Map([...natives.values()].reverse().map((model) => [bareId(model.native?.id ?? ''), model]));
  for (const model of others.values()) {
    const upstream = model.harness && !model.native && !model.price ? bareId(model.harness.id) : undefined;
    const twin = upstream === undefined ? undefined : unpaired.get(upstream);
    if (twin && upstream !== undefined) {
      unpaired.delete(upstream);
      models.set(twin.key, { ...twin, harness: model.harness });
      moved.set(model.key, twin.key);
      if (twin.key === model.key) continue;
    }
    let { key } = model;
    while (models.has(key) || (key !== model.key && others.has(key))) key = `${model.harness?.name ?? 'model'}-${key}`;
    models.set(key, { ...model, key });
    if (!twin) moved.set(model.key, key);
  }
  return { models, moved };
}

export function migrateLegacy(
  file: WrittenConfig,
  gateways: ReadonlyMap<string, GatewayConfig>,
  reading: Reading,
): Pick<Config, 'models' | 'tiers'> {
  const nativeModels = file.native && file.native.models;
  const { models, moved } = mergeModels(
    resolveModels(NATIVE_MODELS, nativeModels, file, gateways, reading),
    resolveModels(MODELS, file.models, file, gateways, reading),
  );
  const declared: Declared<WrittenModel> =
    nativeModels === null || file.models === null ? null : new Map([...(nativeModels ?? []), ...(file.models ?? [])]);

  if (file.tiers !== undefined) {
    for (const table of ['roles', 'native'] as const)
      if (file.generate?.[table])
        reading.report(['generate', table], 'cannot stand beside [tiers], which replaces it. Remove one of the two.');
    return { models, tiers: resolveTiers(file, declared, reading) };
  }

  const listed = (table: 'roles' | 'native', role: Role): Candidate[] =>
    (file.generate?.[table]?.[role] ?? []).flatMap((candidate, index) => {
      if (candidate === null) return [];
      const home = table === 'native' ? NATIVE_MODELS : MODELS;
      reading.requireDeclared(['generate', table, role, index], candidate.key, declared, home);
      const isNative = table === 'native' && nativeModels?.has(candidate.key);
      return [isNative ? candidate : { ...candidate, key: moved.get(candidate.key) ?? candidate.key }];
    });

  const tiers: Record<Role, RoleTiers> = {};
  for (const role of ROLES) {
    const candidates = [...listed('native', role), ...listed('roles', role)];
    const ranking = [...new Map(candidates.map((candidate) => [slotOf(candidate), candidate])).values()];
    if (ranking.length > 0) tiers[role] = { simple: ranking, complex: ranking };
  }
  return { models, tiers };
}
