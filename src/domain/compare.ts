/** Unlike `localeCompare`, it gives the same order on every machine. */
export const compare = <A extends number | string>(a: A, b: A): number => Number(a > b) - Number(a < b);
