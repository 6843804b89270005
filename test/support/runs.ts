/** How many inputs a property gets. `npm run test:quick` tries a tenth of those that `npm test` does. */
export const runs = (inFull) => (process.env.QUICK_TESTS ? Math.ceil(inFull / 10) : inFull);
