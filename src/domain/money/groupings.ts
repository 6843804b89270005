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
/** Only a team's ledger has members. */
export const TEAM_GROUPINGS = [...GROUPINGS, 'member'] as const;
export type Grouping = (typeof TEAM_GROUPINGS)[number];
