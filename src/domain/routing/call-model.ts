import { left } from 'fp-ts/lib/Either.js';
import type { CallOutcome, ModelCall, Needs, ReplyEvent } from '../../ports/index.js';

/** A model may think in silence for ten minutes. */
const STALL_MS = 610_000;
/** Silence is counted in ticks, so that neither a clock that is set nor a machine's sleep adds to it. */
const TICK_MS = 5000;

/** Calls a model, and gives up on it once it has made no progress for too long. */
export async function callModel(
  { clock, gateways }: Needs<'clock' | 'gateways'>,
  call: ModelCall,
  emit: (event: ReplyEvent) => void,
): Promise<CallOutcome> {
  const upstream = new AbortController();
  const hangUp = (): void => upstream.abort();
  call.signal.addEventListener('abort', hangUp);
  if (call.signal.aborted) hangUp();

  let silentMs = 0;
  const watch = (): void => {
    silentMs += TICK_MS;
    if (silentMs < STALL_MS) cancelWatch = clock.after(TICK_MS, watch);
    else upstream.abort();
  };
  let cancelWatch = clock.after(TICK_MS, watch);

  const outcome = await gateways
    .call({ ...call, signal: upstream.signal }, (event) => {
      silentMs = 0;
      emit(event);
    })
    .finally(() => cancelWatch());
  call.signal.removeEventListener('abort', hangUp);
  if (outcome._tag === 'Right' || !upstream.signal.aborted || call.signal.aborted) return outcome;
  return left({ ...outcome.left, kind: 'stall', message: `nothing arrived for ${STALL_MS / 1000} s` });
}
