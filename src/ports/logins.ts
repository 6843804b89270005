export type Logins = object;
