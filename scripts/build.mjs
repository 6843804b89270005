import { build } from 'esbuild';
import { rmSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const nativeModules = ['better-sqlite3', 'node-pty', 'system-ca'];
const unusedKnexDrivers = ['pg', 'pg-query-stream', 'mysql', 'mysql2', 'mariadb', 'oracledb', 'tedious', 'sqlite3'];

const shared = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  alias: { 'fp-ts/lib': 'fp-ts/es6' },
  external: [...nativeModules, ...unusedKnexDrivers],
  // Less to parse at each start. Names stay, so that a stack can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: 'warning',
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: { sonata: 'src/adapters/cli/main.ts' },
    format: 'esm',
    splitting: true,
    // Bundled CommonJS dependencies expect these two.
    define: { __filename: 'import.meta.filename' },
    banner: {
      js: "import { createRequire as bundledRequire } from 'node:module'; const require = bundledRequire(import.meta.url);",
    },
  }),
  // Claude Code waits for every hook, and CommonJS starts faster than ESM.
  build({
    ...shared,
    entryPoints: { hook: 'src/adapters/claude-code/hook.ts' },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  }),
  build({
    absWorkingDir: root,
    entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'style.css'].map(
      (name) => `src/adapters/dashboard/page/${name}`,
    ),
    outdir: 'dist/page',
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    minify: true,
    logLevel: 'warning',
  }),
]);
