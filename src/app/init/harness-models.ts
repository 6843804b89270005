import { defaultHarnessId } from '../../domain/known/harnesses.js';
import type { Config, ConfigEdit, DiscoveredModel, ModelConfig } from '../../ports/index.js';
import { fieldEdits, modelKeyFor } from './offers.js';

export interface HarnessModel extends DiscoveredModel {
  readonly harness: string;
}

const isSameModel = ({ key, native }: ModelConfig, { harness, id }: HarnessModel): boolean =>
  native !== undefined && id === defaultHarnessId(harness, key, native.gateway, native.id);

/** Gives a native model its harness route where it is the same model, and adds the rest as harness-only. */
export function harnessModelEdits(
  config: Config,
  picked: readonly HarnessModel[],
): { edits: ConfigEdit[]; added: string[] } {
  const models = new Map(config.models);
  const edits: ConfigEdit[] = [];
  const added: string[] = [];
  for (const model of picked) {
    const { harness: name, id, provider } = model;
    const present = [...models.values()];
    if (present.some(({ harness }) => harness?.name === name && harness.id === id)) continue;
    const twin = present.find((other) => !other.harness && isSameModel(other, model));
    const key = twin?.key ?? modelKeyFor(id.includes('/') ? provider : name, id, new Set(models.keys()));
    models.set(key, { ...twin, key, harness: { name, id } });
    edits.push(...fieldEdits(['models', key], { harness: name, id: twin ? undefined : id }));
    if (!twin) added.push(key);
  }
  return { edits, added };
}
