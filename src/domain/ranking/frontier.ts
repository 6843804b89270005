/** A result on the two axes of a ranking. */
export interface Point {
  /** From 0 to 100, or a point on an index. */
  readonly score: number;
  readonly costPerTaskUsd: number;
}

/** A step up the frontier is wasteful when it gains less than this share of what the median step gains. */
const SHARE_OF_MEDIAN_SLOPE = 1 / 3;
const ALWAYS_KEPT = 2;

const logCost = ({ costPerTaskUsd }: Point): number => Math.log10(costPerTaskUsd);

/** The points with a cost that no other matches or beats on both axes, by rising cost. Of equals, the first stays. */
export function frontierOf<P extends Point>(points: readonly P[]): P[] {
  const byCost = points
    .filter(({ costPerTaskUsd }) => costPerTaskUsd > 0)
    .sort((a, b) => a.costPerTaskUsd - b.costPerTaskUsd || b.score - a.score);
  const frontier: P[] = [];
  for (const point of byCost) if (point.score > (frontier.at(-1)?.score ?? -Infinity)) frontier.push(point);
  return frontier;
}

/** The point that stands highest above the line between the frontier's ends, with cost on a log scale. */
export function kneeOf<P extends Point>(frontier: readonly P[], mayBeAnEnd = true): P | undefined {
  const [first, last] = [frontier[0], frontier.at(-1)];
  if (!first || !last || frontier.length < 3) return undefined;
  const height = (point: Point): number =>
    (point.score - first.score) / (last.score - first.score) -
    (logCost(point) - logCost(first)) / (logCost(last) - logCost(first));
  return (mayBeAnEnd ? frontier : frontier.slice(1, -1)).reduce((knee, point) =>
    height(point) > height(knee) ? point : knee,
  );
}

/** The dear end of the frontier, where much more money buys little more score. */
export function wastefulTailOf<P extends Point>(frontier: readonly P[]): P[] {
  const slopesInto = frontier.map((point, index) => {
    const cheaper = frontier[index - 1];
    return cheaper ? (point.score - cheaper.score) / (logCost(point) - logCost(cheaper)) : Infinity;
  });
  const finite = slopesInto.filter(Number.isFinite).sort((a, b) => a - b);
  const bar = (finite[Math.floor(finite.length / 2)] ?? 0) * SHARE_OF_MEDIAN_SLOPE;
  const lastThatPays = slopesInto.findLastIndex((slope) => slope >= bar);
  return frontier.slice(Math.max(lastThatPays + 1, ALWAYS_KEPT));
}
