const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });
const pure = 'node_modules/(fp-ts|io-ts)/';
const entries = '^src/adapters/(cli|router|hooks|dashboard)/';
const main = '^src/adapters/main\\.ts$';
const indexes = '^src/domain/(index|testing/index)\\.ts$';

module.exports = {
  forbidden: [
    rule('ports', 'Ports depend on no layer.', { path: '^src/ports' }, { pathNot: ['^src/ports', pure] }),
    rule('domain', 'The domain is pure.', { path: '^src/domain' }, { pathNot: ['^src/(domain|ports)', pure] }),
    rule('app', 'Use cases reach out by ports.', { path: '^src/app' }, { pathNot: ['^src/(app|domain|ports)', pure] }),
    rule(
      'fakes',
      'Fake ports stay out of the product.',
      { pathNot: '^src/domain/testing' },
      { path: '^src/domain/testing' },
    ),
    rule(
      'port-types',
      'The domain takes only types from the ports.',
      { path: '^src/domain' },
      { path: '^src/ports', dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'library',
      'All of the domain is part of the library.',
      { path: indexes },
      { path: '^src/domain', pathNot: indexes, reachable: false },
    ),
    rule('entries', 'Only the main file imports an entry.', { pathNot: [entries, main] }, { path: entries }),
    rule(
      'entries-apart',
      'No entry imports another.',
      { path: entries },
      { path: entries, pathNot: '^src/adapters/$1/' },
    ),
    rule('no-cycles', 'Imports point one way.', {}, { circular: true }),
    { ...rule('no-folder-cycles', 'No two folders import each other.', {}, { circular: true }), scope: 'folder' },
    // The rule above follows no cycle that enters a folder by a subfolder, or that stays between the two.
    rule(
      'subfolders',
      "A subfolder is its parent's own.",
      { path: '^src/(\\w+/[^/]+)/' },
      { path: '^src/\\w+/[^/]+/[^/]+/', pathNot: '^src/$1/' },
    ),
    rule(
      'dialect-parts',
      'The parts that a dialect is made of do not know the whole.',
      { path: '^src/adapters/dialects/(request|reply|failure)/' },
      { path: '^src/adapters/dialects/(dialect|exchange|gateways)\\.ts$' },
    ),
    rule('resolvable', 'Every import exists.', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
