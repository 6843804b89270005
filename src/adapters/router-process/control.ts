// What the router, its page and the commands that manage it agree on.

export const CONTROL_PREFIX = '/__sonata/';
export const ACTIVITY_PATH = `${CONTROL_PREFIX}activity`;
export const STOP_PATH = `${CONTROL_PREFIX}stop`;
export const PAGE_PATH = `${CONTROL_PREFIX}ui`;
