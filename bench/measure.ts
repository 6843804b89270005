import { readFileSync } from 'node:fs';

export interface Figure {
  readonly name: string;
  readonly unit: string;
  readonly value: number;
  /** The same measure of something simpler, in the same run. */
  readonly baseline?: number;
  /** The most that the ratio may be, or without a baseline the value. */
  readonly target: number;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/** The median of each measure. They take turns, so that a busy moment slows them alike. */
export async function medians(rounds: number, ...measures: (() => Promise<number>)[]): Promise<number[]> {
  const values = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of measures.entries()) values[index]?.push(await measure());
  return values.map(median);
}

const timeOf = (work: () => unknown) => async (): Promise<number> => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/** The median time of each piece of work. */
export const inTurns = (rounds: number, ...works: (() => unknown)[]): Promise<number[]> =>
  medians(rounds, ...works.map(timeOf));

const CLOCK_TICK_MS = 10;

/** User and system time of all of a process's threads. Linux only. */
export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) * CLOCK_TICK_MS;
}

export const residentMb = (pid: number): number =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
