// Ranks models by score and cost per task. The scores are invented.
import { formatCandidate, rankEntries } from '@sonata/domain';

const ranking = rankEntries([
  { candidate: { key: 'tiny' }, score: 22, costPerTaskUsd: 0.01 },
  { candidate: { key: 'middling' }, score: 40, costPerTaskUsd: 0.4 },
  { candidate: { key: 'large', effort: 'low' }, score: 52, costPerTaskUsd: 0.1 },
  { candidate: { key: 'large', effort: 'max' }, score: 63, costPerTaskUsd: 1 },
]);

for (const tier of ['simple', 'normal', 'complex'] as const) {
  console.log(tier);
  for (const { candidate, why } of ranking[tier]) console.log(`  ${formatCandidate(candidate)}: ${why}`);
}
