import { DAY_MS } from '../../domain/money/amounts.js';
import type { Needs } from '../../ports/index.js';

const CHECK_EVERY_MS = 3_600_000;

/** Refreshes list prices in the background, at most once a day. Gives the function that ends it. */
export function keepCatalogFresh({ catalog, clock }: Needs<'catalog' | 'clock'>): () => void {
  const check = async (): Promise<void> => {
    cancel = clock.after(CHECK_EVERY_MS, () => void check());
    const fetchedAt = (await catalog.models())?.fetchedAt ?? -Infinity;
    if (clock.now() - fetchedAt < DAY_MS) return;
    // A failure keeps the old cache, and the next check tries again.
    await catalog.updateModels();
  };
  let cancel = clock.after(0, () => void check());
  return () => cancel();
}
