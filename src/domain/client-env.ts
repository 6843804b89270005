// What a client sends so that the router knows it.

export const TOKEN_HEADER = 'x-sonata-token';
/** Holds a folder, percent-encoded, since a header cannot carry every character of a path. */
export const PROJECT_HEADER = 'x-sonata-project';

export const routerUrl = (port: number): string => `http://127.0.0.1:${port}`;
