import lt from 'semver/functions/lt.js';

/** Loosely, since some programs pad their numbers with zeros. */
export const isOlder = (version: string, than: string): boolean => lt(version, than, { loose: true });
