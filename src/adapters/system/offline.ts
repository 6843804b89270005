/** The user has forbidden all but the URLs that they wrote themselves. */
export const isOffline = (): boolean => !['', '0', 'false'].includes(process.env.SONATA_OFFLINE ?? '');
