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

const cli = {
  ...shared,
  format: 'esm',
  // Bundled CommonJS dependencies expect these two.
  define: { __filename: 'import.meta.filename' },
  banner: {
    js: "import { createRequire as bundledRequire } from 'node:module'; const require = bundledRequire(import.meta.url);",
  },
};

/** Leaves out what the other commands load, TLS with its native module, and the large adapters that this one never asks for. */
const onlyUninstall = {
  name: 'only-uninstall',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ kind, importer, path }) => {
      const isUnused = importer.endsWith('container.ts')
        ? /^\.\/(catalog|classifier|dialects|harnesses|logins|model-lists|probes|runs|store)\/|pty|editor/.test(path)
        : /cli\/commands\/(?!uninstall)/.test(importer) || /^\.\/(router|dashboard)\/|\/certificates\.js$/.test(path);
      return kind === 'dynamic-import' && isUnused ? { external: true } : undefined;
    });
  },
};

/** Most hooks use none of these, which together are several times the size of the rest. Each is a file of its own. */
const LATE = [
  { file: 'shell-parser', source: 'unbash', filter: /^unbash$/, names: ['parse', 'forEachChild'] },
  { file: 'braces', source: 'brace-expansion', filter: /^brace-expansion$/, names: ['expand'] },
  { file: 'toml-parser', source: 'smol-toml', filter: /^smol-toml$/, names: ['parse'] },
  { file: 'git-reads', source: 'src/adapters/hooks/git-reads.ts', filter: /\/git-reads\.js$/, names: ['beforeRead'] },
];

const loadLate = {
  name: 'load-late',
  setup({ onResolve, onLoad }) {
    for (const { file, filter, names } of LATE) {
      onResolve({ filter }, ({ kind }) => (kind === 'entry-point' ? undefined : { path: file, namespace: file }));
      onLoad({ filter: /^/, namespace: file }, () => ({
        contents: names
          .map((name) => `export const ${name} = (...args) => require('./${file}.cjs').${name}(...args);`)
          .join('\n'),
      }));
      onResolve({ filter: /\.cjs$/, namespace: file }, () => ({ external: true }));
    }
  },
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  build({ ...cli, entryPoints: { sonata: 'src/adapters/main.ts' }, splitting: true }),
  // `sonata uninstall` in one file, which is copied to the state folder to outlive the package.
  build({
    ...cli,
    entryPoints: { uninstall: 'src/adapters/main.ts' },
    outExtension: { '.js': '.mjs' },
    banner: { js: `${cli.banner.js} process.argv.splice(2, 0, 'uninstall');` },
    plugins: [onlyUninstall],
  }),
  // Claude Code waits for every hook, and CommonJS starts faster than ESM.
  build({
    ...shared,
    entryPoints: {
      hook: 'src/adapters/hooks/main.ts',
      'status-line': 'src/adapters/hooks/status-line.ts',
      ...Object.fromEntries(LATE.map(({ file, source }) => [file, source])),
    },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    plugins: [loadLate],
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
