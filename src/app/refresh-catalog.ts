import { DAY_MS } from '../domain/money/amounts.js';
import type { Needs } from '../ports/index.js';

const CHECK_EVERY_MS = 3_600_000;

/** Refreshes list prices in the background, at most once a day. Gives the function that ends it. */
export function keepCatalogFresh({ catalog, clock }: Needs<'catalog' | 'clock'>): () => void {
  let lastTry = -Infinity;
  const check = async (): Promise<void> => {
    cancel = clock.after(CHECK_EVERY_MS, () => void check());
    const fetchedAt = (await catalog.models())?.fetchedAt ?? -Infinity;
    if (clock.now() - Math.max(fetchedAt, lastTry) < DAY_MS) return;
    lastTry = clock.now();
    // A failure keeps the old cache, and `sonata catalog` shows its age.
    await catalog.updateModels();
  };
  let cancel = clock.after(0, () => void check());
  return () => cancel();
}
