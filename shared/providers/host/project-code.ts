/** Which command patterns of a rule can run the project's own code. A pattern has no analysis, only tokens. */
import type { ArgvPattern } from '../../policy/constraints/argv.ts';

const PROGRAM_NAMES = `sh bash zsh dash python pypy node nodejs tsx ts-node ruby php perl lua Rscript julia
  elixir source . ash mksh fish ksh csh tcsh nu pwsh powershell cmd osascript irb ipython R tclsh expect
  jshell groovy scala ghci guile racket vi vim nvim ex ed emacs gdb lldb sqlite3 duckdb script screen tmux
  flock yq dc m4 pytest py.test unittest doctest py_compile compileall mypy pyright basedpyright ty pyrefly
  ruff black isort flake8 pylint bandit sphinx sphinx-build jest vitest mocha ava tap jasmine tsc tsgo
  vue-tsc svelte-check eslint oxlint biome prettier stylelint markdownlint markdownlint-cli2 knip esbuild
  rollup webpack tsup rustc rustfmt gofmt goimports golangci-lint staticcheck rspec rubocop standardrb
  phpunit pest phpstan psalm phpcs php-cs-fixer pint javac kotlinc ktlint swiftlint swiftformat gcc g++ cc
  c++ clang clang++ clang-format clang-tidy ctest shellcheck shfmt bats yamllint hadolint actionlint
  playwright cypress vite next nuxt astro ng mkdocs hugo jekyll npm pnpm yarn bun npx pnpx bunx uvx pip uv
  poetry pdm pipenv hatch rye pixi bundle bundler coverage cargo go deno dotnet swift dart flutter zig stack
  cabal meson bazel bazelisk composer mix rails turbo nx pre-commit make gmake ninja just task mage rake mvn
  mvnw gradle gradlew sbt tox nox cmake`;
const PROGRAMS = new Set(PROGRAM_NAMES.split(/\s+/));
/** Each runs the program that a later token names. */
const WRAPPER = /^(?:env|timeout|nice|nohup|time|command|xargs|stdbuf)$/;

function isProjectProgram(token: string): boolean {
  const isRelativePath = /^[^/].*\//.test(token);
  const name = token.slice(token.lastIndexOf('/') + 1);
  return isRelativePath || PROGRAMS.has(name) || PROGRAMS.has(name.replace(/[\d.]{1,8}$/, ''));
}

export function canRunProjectCode({ tokens, prefix }: ArgvPattern): boolean {
  const [program = ''] = tokens;
  return WRAPPER.test(program) ? prefix || tokens.some(isProjectProgram) : isProjectProgram(program);
}
