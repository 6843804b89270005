import type { LoadPorts, Repositories } from '../ports/index.js';

/** Loads the adapter only when a repository is sought, which a ledger with no trials never asks for. */
export const lazyRepositories = (ports: LoadPorts): Pick<Repositories, 'find'> => ({
  find: async (directory) => (await ports('repositories')).repositories.find(directory),
});
