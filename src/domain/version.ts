/** Compares dotted version numbers. */
export const isOlder = (version: string, than: string): boolean =>
  version !== than && version.localeCompare(than, 'en', { numeric: true }) < 0;
