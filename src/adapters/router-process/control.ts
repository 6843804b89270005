// What the router, its page and the commands that manage it agree on.

export const CONTROL_PREFIX = '/__sonata/';
export const ACTIVITY_PATH = `${CONTROL_PREFIX}activity`;
export const STATUS_LINE_PATH = `${CONTROL_PREFIX}status-line`;
export const STOP_PATH = `${CONTROL_PREFIX}stop`;
export const PAGE_PATH = `${CONTROL_PREFIX}ui`;
