export const GROUPINGS = [
  'model',
  'gateway',
  'role',
  'tier',
  'effort',
  'route',
  'session',
  'project',
  'day',
  'task',
] as const;
export type Grouping = (typeof GROUPINGS)[number];
