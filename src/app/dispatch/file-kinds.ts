// Paths here are from the project's folder, so that a project which lives under `e2e/` is not all tests.

const anyOf =
  (...patterns: RegExp[]) =>
  (path: string): boolean =>
    patterns.some((pattern) => pattern.test(path));

const hasTestName = anyOf(
  /[._-](tests?|spec|unittest|cy)\.\w+$/i,
  /(^|\/)(test[_-][^/]*|tests?)\.\w+$/i,
  /[a-z\d](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|php|swift|hs)$/,
  /\.(t|bats)$/,
);

const isTestSupport = anyOf(
  /(^|\/)(tests?|specs?|e2e|cypress|testdata|fixtures|__(tests|fixtures|snapshots|mocks)__|[^/]+[._-]tests?)\//i,
  /(^|\/)\w+(Test|Tests)\//,
  /\.snap$/,
);

const isCode = anyOf(
  /\.([cm]?[jt]sx?|vue|svelte|py[ix]?|rb|go|rs|java|kts?|scala|groovy|[cf]s|php|swift|mm?|[ch](c|pp|xx)?)$/i,
  /\.(exs?|erl|hs|mli?|clj[sc]?|dart|lua|p[lm]|t|r|jl|zig|nim|sol|sql|sh|bash|bats)$/i,
);

export const isDocument = anyOf(/\.(mdx?|rst|adoc|txt)$/i, /^docs?\//i, /(^|\/)(LICENSE|CHANGELOG|AUTHORS|NOTICE)$/);

export const isTest = (path: string): boolean => isTestSupport(path) || (hasTestName(path) && isCode(path));

/** Those of a commit's tests that a test runner takes as arguments. */
export function runnable(tests: readonly string[]): string[] {
  const code = tests.filter((path) => isCode(path) && !isSetup(path));
  return code.some(hasTestName) ? code.filter(hasTestName) : code;
}

export const isLockFile = anyOf(/(\.lockb?|-lock\.(json|yaml)|(^|\/)go\.sum|npm-shrinkwrap\.json)$/i);

/** What decides which tests run, how, and with which dependencies. */
export const isSetup = (path: string): boolean => isLockFile(path) || hasSetupName(path);

const named = (names: RegExp): RegExp => new RegExp(`(^|/)(${names.source})$`, 'i');

const hasSetupName = anyOf(
  named(/package\.json|pnpm-workspace\.yaml|deno\.jsonc?|bunfig\.toml|(turbo|nx|lerna)\.json|[jt]sconfig[^/]*\.json/),
  named(/\.(npm|yarn|babel|swc|mocha|nyc|c8|tap|coverage|env)rc[^/]*|\.env(\.[^/]*)?|\.pnp\.[^/]+|\.eslint[^/]+/),
  named(
    /(jest|vitest|vite|babel|ava|karma|playwright|cypress|eslint)[.-]([^/]*\.)?(config|conf|setup|workspace)\.[^/]+/,
  ),
  named(/setupTests\.\w+|conftest\.py|\.?pytest\.(ini|toml)|(tox|mypy)\.ini|noxfile\.py|setup\.cfg|pyproject\.toml/),
  named(/requirements[^/]*\.txt|Pipfile|[^/]+\.pth|(site|user)customize\.py|[^/]+\.pyc/),
  named(/(GNU)?makefile|[^/]+\.mk|justfile|Taskfile\.ya?ml|CMakeLists\.txt|meson\.build|Rakefile|Gemfile|\.rspec/),
  named(/go\.(mod|work)|Cargo\.toml|build\.rs|pom\.xml|[^/]+\.gradle(\.kts)?|gradlew|mvnw|build\.sbt|mix\.exs/),
  named(/composer\.json|phpunit\.xml(\.dist)?|[^/]+\.([cf]sproj|sln)|Package\.swift|pubspec\.yaml/),
  /(^|\/)(\.cargo|\.yarn|\.mvn|\.bundle|[^/]+\.(dist|egg)-info)\//i,
  // Python finds these in the current folder before the real ones.
  /^(src\/)?(setup\.py$|(_?pytest|unittest|doctest|pluggy|(site|user)customize)(\.py$|\/))/i,
);

export const isDependency = anyOf(/(^|\/)(node_modules|bower_components|vendor|\.?venv|Pods|site-packages)(\/|$)/i);

/** A path outside the project's folder stays as it is. */
export const fromFolder = (path: string, folder = ''): string =>
  path.startsWith(folder) ? path.slice(folder.length) : path;
