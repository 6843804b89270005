// Advisory locks of a transaction, which work behind a pooler. Whoever changes a member's rows holds that member's lock,
// by `members.id`. A transaction waits only for its own member's and then for the team's, so no two wait for each other.

/** "sona" in ASCII, to keep clear of other programs' locks. */
export const LOCKS = 0x736f6e61;
/** Capped calls hold it until they commit, so a synchronous replica lowers their rate. */
export const TEAM_LOCK = 0;
export const MIGRATION_LOCK = -1;
