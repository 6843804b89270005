import type { CallReport } from '../../../ports/index.js';
import type { Ending } from './writer.js';

export type Charges = Pick<CallReport, 'usage' | 'promptUsage' | 'reportedUsd' | 'feesUsd'>;

/** Reads one reply. A method throws a `ReplyFailure` or a `GatewayError` when the reply cannot be used. */
export interface Decoder {
  /** Takes one event of a stream, and says when it was the last. */
  frame(frame: unknown): 'stop' | undefined;
  /** Takes the reply of a gateway that did not stream. */
  whole(body: unknown): void;
  /** Writes what was held back. Gives nothing when the gateway never said that the reply was finished. */
  end(): Ending | undefined;
  /** Only final counts, never running ones. */
  charges(): Charges;
}
