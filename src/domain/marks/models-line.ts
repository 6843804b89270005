const OPENING = '[sonata] Work done by ';

/** Tells a parent which models answered its agent, in the order of their first calls. */
export const modelsLine = (models: readonly string[]): string => `${OPENING}${models.join(', then ')}.`;

/** An agent may copy the line from a report that it was given, or make one up. */
export const withModelsLine = (report: string, models: readonly string[]): string =>
  [...report.split('\n').filter((line) => !line.startsWith(OPENING)), '', modelsLine(models)].join('\n');
