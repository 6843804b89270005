// The hours in which a provider charges more than the catalog says. All days and hours are UTC.

export interface PeakHours {
  /** What every rate is multiplied by. */
  readonly factor: number;
  /** Sunday is 0. */
  readonly weekdays: readonly number[];
  readonly hours: readonly (readonly [from: number, until: number])[];
  /** Days of each year that have no peak, as `10-01`. */
  readonly holidays: readonly string[];
}

/** From api-docs.deepseek.com/quick_start/pricing. China's other holidays move, and are booked as working days. */
export const DEEPSEEK_PEAK: PeakHours = {
  factor: 2,
  weekdays: [1, 2, 3, 4, 5],
  hours: [
    [1, 4],
    [6, 10],
  ],
  holidays: ['01-01', '05-01', '05-02', '10-01', '10-02', '10-03'],
};

export function isPeak({ weekdays, hours, holidays }: PeakHours, time: number): boolean {
  const date = new Date(time);
  const hour = date.getUTCHours();
  return (
    weekdays.includes(date.getUTCDay()) &&
    hours.some(([from, until]) => hour >= from && hour < until) &&
    !holidays.includes(date.toISOString().slice(5, 10))
  );
}
