import { dot, gridX, gridY, line, pointer, ruleX, text, tip, type PlotOptions } from '@observablehq/plot';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { Point } from '../../../domain/ranking/frontier.js';

export interface Plotted extends Point {
  readonly name: string;
  /** In the chosen tier, from 1. */
  readonly place?: number;
  readonly isKnee: boolean;
  /** The ends of the score's interval, where it has one. */
  readonly low?: number;
  readonly high?: number;
}

export interface Scatter {
  readonly points: readonly Plotted[];
  readonly frontier: readonly Point[];
  /** The scores are the percentage of a trial's tasks that were solved. */
  readonly isShare?: boolean;
}

const HEIGHT = 400;
const MARGINS = { marginLeft: 40, marginRight: 20, marginTop: 30, marginBottom: 44 };
const CHARACTER_WIDTH = 6.6;
const LINE_HEIGHT = 14;
const CLEARANCE = 16;
/** Where a label may go, by preference. Above the frontier and to its left there is never a point. */
const SIDES = [
  { textAnchor: 'end', dx: -CLEARANCE, dy: -8 },
  { textAnchor: 'start', dx: CLEARANCE, dy: 8 },
  { textAnchor: 'middle', dx: 0, dy: -22 },
  { textAnchor: 'middle', dx: 0, dy: 22 },
] as const;

type Range = readonly [number, number];
type Box = Readonly<Record<'left' | 'right' | 'y', number>>;

const extent = (values: readonly number[]): Range => [Math.min(...values), Math.max(...values)];
const shareOf = (value: number, [low, high]: Range): number => (value - low) / (high - low);

/** Plot lets labels collide. Each takes the first side that is free, or leaves its name to the tip. */
function sidesOf(
  points: readonly Plotted[],
  costs: Range,
  scores: Range,
  width: number,
): Map<Plotted, (typeof SIDES)[number] | undefined> {
  const { marginLeft, marginRight, marginTop, marginBottom } = MARGINS;
  const at = ({ costPerTaskUsd, score }: Point): Range => [
    marginLeft + shareOf(Math.log(costPerTaskUsd), extent(costs.map(Math.log))) * (width - marginLeft - marginRight),
    HEIGHT - marginBottom - shareOf(score, scores) * (HEIGHT - marginTop - marginBottom),
  ];
  const taken: Box[] = points.map(at).map(([x, y]) => ({ left: x - 10, right: x + 10, y }));
  const isFree = ({ left, right, y }: Box): boolean =>
    left > marginLeft &&
    right < width &&
    taken.every((box) => right < box.left || left > box.right || Math.abs(y - box.y) >= LINE_HEIGHT);
  const priorityOf = ({ isKnee, place }: Plotted): number => 2 * Number(isKnee) + Number(place !== undefined);
  return new Map(
    points
      .toSorted((a, b) => priorityOf(b) - priorityOf(a))
      .map((point) => {
        const [x, y] = at(point);
        const length = point.name.length * CHARACTER_WIDTH;
        const free = SIDES.map((side) => {
          const left = x + side.dx - length * { end: 1, middle: 0.5, start: 0 }[side.textAnchor];
          return { side, left, right: left + length, y: y + side.dy };
        }).find(isFree);
        if (free) taken.push(free);
        return [point, free?.side];
      }),
  );
}

export function drawFrontier({ points, frontier, isShare }: Scatter, width: number): PlotOptions {
  const [cheapest, dearest] = extent(points.map(({ costPerTaskUsd }) => costPerTaskUsd));
  const [weakest, strongest] = extent(points.map(({ score }) => score));
  const costs: Range = [cheapest / 2, dearest * 2];
  const scores: Range = isShare ? [-5, 105] : [Math.max(0, weakest - 5), strongest + 5];
  const ticks = [-4, -3, -2, -1, 0, 1, 2, 3]
    .flatMap((power) => (width > 500 || dearest / cheapest < 30 ? [1, 3] : [1]).map((digit) => digit * 10 ** power))
    .filter((cost) => cost >= costs[0] && cost <= costs[1]);
  const sides = sidesOf(points, costs, scores, width);
  const placed = points.filter(({ place }) => place !== undefined);
  const xy = { x: 'costPerTaskUsd', y: 'score' };
  return {
    ...{ height: HEIGHT, ...MARGINS },
    x: {
      type: 'log',
      domain: costs,
      label: 'Cost per task (log scale)',
      labelOffset: 40,
      tickSize: 0,
      tickPadding: 8,
      ticks,
      tickFormat: formatUsd,
    },
    y: { domain: scores, label: isShare ? 'Solved (%)' : 'Score', ticks: 5, tickSize: 0 },
    marks: [
      gridX(ticks),
      gridY({ ticks: 5 }),
      ruleX(isShare ? points : [], { x: xy.x, y1: 'low', y2: 'high', stroke: 'var(--faint)', strokeOpacity: 0.5 }),
      line(frontier, { ...xy, stroke: 'var(--accent)', strokeWidth: 2, strokeOpacity: 0.55 }),
      dot(points, { ...xy, r: 4.5, fill: 'var(--faint)', stroke: 'var(--card)' }),
      dot(
        points.filter(({ isKnee }) => isKnee),
        { ...xy, r: 13, stroke: 'var(--warn)', strokeWidth: 2 },
      ),
      dot(placed, { ...xy, r: 10, fill: 'var(--accent)', stroke: 'var(--card)' }),
      text(placed, { ...xy, text: 'place', fill: 'var(--card)', fontWeight: 700 }),
      ...SIDES.map((side) =>
        text(
          points.filter((point) => sides.get(point) === side),
          {
            ...{ ...xy, ...side, text: 'name', stroke: 'var(--card)', strokeWidth: 4 },
            fill: ({ place }: Plotted) => (place === undefined ? 'var(--faint)' : 'var(--text)'),
          },
        ),
      ),
      tip(
        points,
        pointer({
          ...xy,
          title: (point: Plotted) =>
            `${point.name}\n${isShare ? `${Math.round(point.score)}% solved` : `score ${point.score.toFixed(1)}`}, ${formatUsd(point.costPerTaskUsd)} per task`,
        }),
      ),
    ],
  };
}
