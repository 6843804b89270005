export type Pty = object;
