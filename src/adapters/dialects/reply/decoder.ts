import type { CallReport } from '../../../ports/index.js';
import type { Finish } from './mend/stop-reason.js';

export type Charges = Pick<CallReport, 'usage' | 'promptUsage' | 'reportedUsd' | 'feesUsd' | 'isFromOllama'>;

/** Reads one reply. A method throws a `ReplyFailure` or a `GatewayError` when the reply cannot be used. */
export interface Decoder {
  /** Takes one event of a stream, and says when it was the last. */
  frame(frame: unknown): 'stop' | undefined;
  /** Takes the reply of a gateway that did not stream. */
  whole(body: unknown): void;
  /** Takes a stream's `[DONE]`. Relays also send it when the stream behind them has broken. */
  done?(): void;
  /** Writes what was held back. Gives nothing unless the gateway said that the reply was finished, or showed it. */
  end(isUnbroken: boolean): Finish | undefined;
  /** Only final counts, never running ones. */
  charges(): Charges;
}
