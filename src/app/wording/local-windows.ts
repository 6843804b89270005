import { AGENT_WINDOW, type LocalServerRow } from '../../domain/known/local-servers.js';

export const servedWindow = ({ title }: LocalServerRow, key: string, tokens: number): string =>
  `${title} serves ${key} with a window of ${tokens} tokens`;

export const TOO_SMALL = `which is too small for an agent`;

/** Init takes up the new window in place of one that was too small. */
export const raiseForAgent = (server: LocalServerRow): string =>
  `${server.raise(AGENT_WINDOW)} Then run \`sonata init\`.`;
