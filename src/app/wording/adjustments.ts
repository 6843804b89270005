import { describeStep } from '../../domain/routing/steps.js';
import type { Adjustments, AdjustmentStore } from '../../ports/index.js';

/** A model that is sent less, or other, than the client asks for. */
export interface AdjustedModel {
  readonly model: string;
  readonly gateway: string;
  readonly changes: readonly string[];
  readonly until: number;
}

function changesIn(adjustments: Adjustments): string[] {
  const { steps = [], isTextOnly, levels, refusedFields = [], capField, maxOutputTokens, contextWindow } = adjustments;
  const changes = [
    ...steps.map(describeStep),
    isTextOnly && describeStep('images:0'),
    maxOutputTokens && describeStep(`cap:${maxOutputTokens}`),
    levels && (levels.length > 0 ? `effort only ${levels.join(' or ')}` : 'no effort'),
    ...refusedFields.map((field) => `no ${field}`),
    capField && `the output cap as ${capField}`,
    adjustments.staleSeals?.length && 'none of the sealed reasoning that it refused',
    contextWindow && `conversations of at most ${contextWindow} tokens`,
  ];
  return [...new Set(changes.filter((change) => typeof change === 'string'))];
}

export const adjustedModels = (adjustmentStore: AdjustmentStore): AdjustedModel[] =>
  adjustmentStore
    .all()
    .map(({ model, gateway, adjustments, expiresAt }) => ({
      model,
      gateway,
      changes: changesIn(adjustments),
      until: expiresAt,
    }))
    .filter(({ changes }) => changes.length > 0);
