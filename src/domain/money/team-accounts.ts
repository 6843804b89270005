// They name no day, since the team's database tells it.
export const TEAM_ACCOUNT = 'team day';
export const MEMBER_ACCOUNT = 'member day';

export const isTeamAccount = (account: string): boolean => account === TEAM_ACCOUNT || account === MEMBER_ACCOUNT;
