import type { Price, PriceWindow, Rates } from '../../ports/index.js';
import type { WrittenPrice } from './grammar.js';
import type { KeyPath, Report } from './problem.js';

/** Leaves out each rate that is not set, so that one set of rates can be spread over another. */
const ratesOf = ({ input, cached_input, cache_write, output }: WrittenPrice): Rates => ({
  ...(input != null && { input }),
  ...(cached_input != null && { cachedInput: cached_input }),
  ...(cache_write != null && { cacheWrite: cache_write }),
  ...(output != null && { output }),
});

export function resolvePrice(
  written: WrittenPrice | null | undefined,
  owner: KeyPath,
  report: Report,
): Price | undefined {
  if (!written) return undefined;
  const windows = (written.windows ?? []).flatMap((window, index): PriceWindow[] => {
    if (window?.from == null || window.to == null) return [];
    if (window.from === window.to)
      report(
        [...owner, 'price', 'windows', index],
        'this window is empty, since "from" equals "to". Change one, or set the flat rates for the whole day.',
      );
    return [{ from: window.from, to: window.to, ...ratesOf(window) }];
  });
  return { ...ratesOf(written), windows };
}
