export const NO_TEAM = 'This machine is in no team. Join one with `sonata team join --as NAME`.';

export const oldFigures = (problem: string): string =>
  `The team's figures are the last that this machine saw. ${problem}`;
