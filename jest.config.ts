/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', experimental: { keepImportAttributes: true } } }] },
  moduleNameMapper: {
    '^@sonata/domain$': '<rootDir>/src/domain/index.ts',
    '^@sonata/domain/testing$': '<rootDir>/src/domain/testing/index.ts',
    '^(\\.{1,2}/.*)\\.js$': ['$1.ts', '$1.js'],
  },
  setupFiles: ['<rootDir>/test/support/seed.ts'],
  // A global is slow to reach from inside jest's sandbox, and parsers reach these for each character.
  sandboxInjectedGlobals: ['String', 'Math', 'Object', 'Array'],
  reporters: ['default', '<rootDir>/test/support/not-run-reporter.mjs'],
  testTimeout: 90_000,
  maxWorkers: '100%',
} satisfies Config;
