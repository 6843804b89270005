const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });
const pure = 'node_modules/(fp-ts|io-ts)/';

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
    rule('no-cycles', 'Imports point one way.', {}, { circular: true }),
    rule('resolvable', 'Every import exists.', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
