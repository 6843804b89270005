// Prices one request before and inside an off-peak window that wraps midnight.
import { formatUsd, ratesAt, toUsd, valueAt, type PriceList } from '@sonata/domain';

const offPeak = { from: 22 * 60, to: 6 * 60, input: 0.5, output: 2 };
const list: PriceList = { source: 'config', price: { input: 1, cachedInput: 0.1, output: 4, windows: [offPeak] } };
const usage = { input: 20_000, cacheRead: 80_000, cacheWrite: 0, output: 5000, reasoning: 0 };

for (const time of ['21:59', '22:00', '05:59', '06:00']) {
  const rates = ratesAt(list, Date.parse(`2030-01-15T${time}Z`), usage.input + usage.cacheRead);
  console.log(`${time} UTC  ${formatUsd(toUsd(valueAt(rates, usage).amount))}`);
}
