export const olderShape = (path: string): string =>
  `${path} has the older shape. First run \`sonata init\` to migrate it.`;
