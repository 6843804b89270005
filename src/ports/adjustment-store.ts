import type { Adjustments, Step } from './gateways.js';

/** What one model at one endpoint is known to need. */
export interface ModelAdjustments {
  /** The route's. */
  readonly identity: string;
  /** The model's key and its gateway's name, in the config that last used it. */
  readonly model: string;
  readonly gateway: string;
  readonly adjustments: Adjustments;
  /** Steps that passed only together, so that some of them may be needless. */
  readonly unproven?: readonly Step[];
  readonly expiresAt: number;
}

/** Keeps each model's adjustments across restarts. Any of them can be learned again, so neither call fails. */
export interface AdjustmentStore {
  /** Where they are kept, for a user who wants them forgotten. */
  readonly path: string;
  /** Those that have not expired. */
  all(): readonly ModelAdjustments[];
  /** Replaces those of the same identity. */
  save(entry: ModelAdjustments): Promise<void>;
}
