export const oldFigures = (problem: string): string =>
  `The team's figures are the last that this machine saw. ${problem}`;
