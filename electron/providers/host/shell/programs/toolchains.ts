/** Test runners, compilers, linters, task runners and package managers. */
import { join } from 'node:path';
import { isKnownText } from '../expand.ts';
import { getStats } from '../file-system.ts';
import { ParsedArguments } from '../options.ts';
import { formatPaths, type PartBuilder } from '../part.ts';
import { listAncestors } from '../project.ts';
import { checkArguments, checkOperationNames, isOperationName } from './arguments.ts';
import { createNameSet, type NameTable, type ProgramHandler } from './handler.ts';
import { analyseScript, isBuildName } from './interpreters.ts';
import { parseWrapperOptions, unwrapCommand } from './wrappers.ts';

const BUILD_TOOL_NAMES = `pytest py.test unittest doctest py_compile compileall mypy pyright basedpyright ty pyrefly ruff
  black isort flake8 pylint bandit sphinx sphinx-build jest vitest mocha ava tap jasmine tsc tsgo vue-tsc svelte-check
  eslint oxlint biome prettier stylelint markdownlint markdownlint-cli2 knip esbuild rollup webpack tsup rustc rustfmt
  gofmt goimports golangci-lint staticcheck rspec rubocop standardrb phpunit pest phpstan psalm phpcs php-cs-fixer pint
  javac kotlinc ktlint swiftlint swiftformat gcc g++ cc c++ clang clang++ clang-format clang-tidy ctest shellcheck shfmt
  bats yamllint hadolint actionlint`;
const BUILD_TOOLS = createNameSet(BUILD_TOOL_NAMES);
/** The build tools that each registry publishes under these names. Elsewhere the same name is another package. */
const NPM_TOOLS =
  createNameSet(`jest vitest mocha ava tap jasmine tsc tsx vue-tsc svelte-check eslint oxlint biome prettier
  stylelint markdownlint markdownlint-cli2 knip esbuild rollup webpack tsup pyright playwright cypress vite next nuxt astro`);
const PYPI_TOOLS = createNameSet(
  'pytest mypy pyright basedpyright ty pyrefly ruff black isort flake8 pylint bandit mkdocs yamllint',
);
const FRAMEWORK_NAMES = 'playwright cypress vite next nuxt astro ng mkdocs hugo jekyll';
const FRAMEWORKS = createNameSet(FRAMEWORK_NAMES);

/** Options by which a build tool runs a given command or code, uses other settings, or deletes a directory. */
const UNSAFE_BUILD_OPTION =
  /^(?:--?(?:exec|toolexec|vettool|wrapper|eval|script-shell|shell|node-options|userconfig|globalconfig|registry|init-script|basetemp|pastebin|global|location|load|fplugin|Dexec\.\w+|linker)(?:=|$)|.*\b(?:data:|linker=|runner ?=))/;
/** The same for the options of single tools, and for code or settings that are given inline or on standard input. */
const UNSAFE_TOOL_ARGUMENT =
  /^--?(?:pdb|init-hook|onSuccess|test-command|run_under|gccgoflags|emptyOutDir|allow-remove-files)(?:=|$)|^-$|^(?:\w+=)?\{.*[:}]|\b(?:addopts|cache_dir|extld|javaagent|\w+BuildEvent|CMAKE_\w+_LAUNCHER)[=:]/s;
/** Arguments that upload a build's results, or that name a package to download. */
const REMOTE_BUILD_ARGUMENT = /^--(?:scan|record)$|^(?:jsr|npm):|^[\w-]+(?:\.[\w-]+)+\/\S+@/;

function checkBuildArguments(part: PartBuilder, args: readonly string[]): void {
  part.rejectOption(
    args
      .find((argument) => UNSAFE_BUILD_OPTION.test(argument) || UNSAFE_TOOL_ARGUMENT.test(argument))
      ?.split('=')[0],
  );
  const remoteArgument = args.find((argument) => REMOTE_BUILD_ARGUMENT.test(argument));
  if (remoteArgument)
    part.addRisk('outward', `reach another machine, because of ${formatPaths([remoteArgument])}`);
  checkArguments(part, args);
}

function analyseBuildTool(part: PartBuilder): void {
  part.classifyAs('build', 1);
  if (part.args[0] === 'clean') checkOperationNames(part, ['clean']);
  checkBuildArguments(part, part.args);
}

/** Maven's and Gradle's `clean` removes only their own output, which the next task builds again. */
function isRebuild(part: PartBuilder, tasks: readonly string[]): boolean {
  return /^(?:mvn|gradle)w?$/.test(part.program) && tasks[0] === 'clean' && tasks.length > 1;
}

/** `tasks` are names that the project or the tool defines. The last of them ends the offered prefix. */
function analyseTasks(part: PartBuilder, tasks: readonly string[], isBuild = tasks.every(isBuildName)): void {
  const lastTask = tasks.at(-1);
  part.runs = 'project_code';
  part.classifyAs(
    isBuild ? 'build' : undefined,
    lastTask && !isBuild && tasks.length > 1
      ? undefined
      : lastTask
        ? part.argv.indexOf(lastTask, 1) + 1
        : undefined,
  );
  checkOperationNames(part, isRebuild(part, tasks) ? tasks.slice(1) : tasks);
  for (const task of tasks) {
    if (/\s|^(?:env|exec|sh|bash)(?::|$)|^[\w-]+\.[\w.-]+:.+:|effective-settings/.test(task))
      part.markUnresolved(`the task ${formatPaths([task])} can run other code or print secrets`);
    if (/^db:.*:load$/.test(task)) part.addRisk('destructive', "replace the database's tables");
  }
  checkBuildArguments(
    part,
    part.args.filter((argument) => !tasks.includes(argument)),
  );
}

/** Without package names it installs what the project declares. */
function analyseInstall(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args, '-r --requirement -e --editable --group --extra --filter');
  const packages = parsed.operands.filter((operand) => !/^\.(?:\[[\w,-]+\])?$/.test(operand));
  part.runs = 'project_code';
  if (packages.length > 0)
    part.addRisk('outward', `download ${formatPaths(packages)}, which can run its own code`);
  if (parsed.findOption('-g --global --system --user --break-system-packages'))
    part.addRisk('runs_later', 'install programs outside the project');
  checkBuildArguments(part, args);
}

/** Runs a program that is downloaded unless the project has it. */
function runPackage(part: PartBuilder, args: readonly string[]): 'unwrapped' | void {
  const { operands } = parseWrapperOptions(part, args, '-y --yes --no-install --no -q --quiet --offline');
  const [name = '', ...rest] = operands;
  const isInstalled =
    /^\w[\w.-]*$/.test(name) &&
    listAncestors(part.resolvePath('.')).some((directory) =>
      getStats(join(directory, 'node_modules/.bin', name)),
    );
  if (/^uvx?$/.test(part.program) ? !PYPI_TOOLS.has(name) : !isInstalled && !NPM_TOOLS.has(name))
    part.addRisk('outward', `download and run ${formatPaths([name])}`);
  part.runs = 'project_code';
  return unwrapCommand(part, operands.length > 0 ? [name.replace(/(?<=.)@[^/]*$/, ''), ...rest] : []);
}

/** Runs a program in the project's environment: `uv run`, `bundle exec`. */
function runInEnvironment(part: PartBuilder, args: readonly string[]): 'unwrapped' | void {
  const plain =
    '-q --quiet --frozen --locked --no-sync --offline --all-extras --all-groups --dev --no-dev --active -m';
  const parsed = parseWrapperOptions(
    part,
    args,
    plain,
    '--extra --group --package --python --directory --project --with',
  );
  const packages = parsed.getExactValues('--with');
  if (packages.length > 0) part.addRisk('outward', `download and run ${formatPaths(packages)}`);
  if (!parsed.getExactValues('--python').every((version) => /^[\d.]+$/.test(version)))
    part.rejectOption('--python');
  part.accessPaths('write', ['.', ...parsed.getExactValues('--directory --project')]);
  for (const directory of parsed.getExactValues('--directory')) part.cwd = part.resolvePath(directory);
  part.runs = 'project_code';
  const isPython = parsed.hasExactOption('-m') || /\.py$|^-$/.test(parsed.operands[0] ?? '');
  const prefix = isPython ? ['python', ...(parsed.hasExactOption('-m') ? ['-m'] : [])] : [];
  return unwrapCommand(part, [...prefix, ...parsed.operands]);
}

interface ToolOptions {
  /** Subcommands that test, build or inspect the project, beyond those that `isBuildName` knows. */
  readonly build?: string;
  /** Subcommands that a prefix rule may cover. If absent, the project defines its subcommands, and any may be. */
  readonly known?: string;
  readonly install?: string;
  /** The subcommand that runs another program. */
  readonly exec?: string;
  /** Options with a value that can come before the subcommand. */
  readonly values?: string;
}

function createTool({ build = '', known, install = '', exec, values = '' }: ToolOptions): ProgramHandler {
  const [buildNames, knownNames, installNames] = [build, known ?? '', install].map(createNameSet);
  return (part) => {
    const parsed = new ParsedArguments(
      part.args.filter((argument) => !/^\+\w+$/.test(argument)),
      values,
      { stopAtOperand: true },
    );
    const [subcommand = '', ...args] = parsed.operands;
    if (/^--(?:version|help|info)$/.test(part.args.join(' '))) return part.classifyAs('build');
    if (subcommand === exec && parsed.options.length === 0) return runInEnvironment(part, args);
    if (installNames?.has(subcommand))
      return analyseInstall(part, part.args.toSpliced(part.args.indexOf(subcommand), 1));
    const isBuild =
      buildNames?.has(subcommand) === true ||
      (isBuildName(subcommand) && (known === undefined || /^[a-z]+$/.test(subcommand)));
    analyseTasks(part, subcommand ? [subcommand] : [], isBuild);
    if (isBuild) return;
    if (args.some((argument) => /^\w+=prod(?:uction)?$/.test(argument)))
      part.addRisk('outward', 'run against production');
    checkOperationNames(part, args.filter(isOperationName));
    if (known !== undefined && !knownNames?.has(subcommand))
      part.markUnresolved('this subcommand is not analysed');
  };
}

/** Every operand is a task: `make clean test`. With none it runs the default one. */
function createTaskRunner(valueOptions: string, buildTasks = '', unsafeOptions = ''): ProgramHandler {
  const buildNames = createNameSet(`all ${buildTasks}`);
  return (part) => {
    // Maven's `-pl` is one option, with a value.
    const args = part.args.map((argument) => (argument === '-pl' ? '--projects' : argument));
    const parsed = new ParsedArguments(args, valueOptions);
    const tasks = parsed.operands.filter((operand) => !/=|^\d+$/.test(operand));
    for (const operand of parsed.operands.filter((candidate) => candidate.includes('=')))
      part.assignments.push([operand.split('=')[0] ?? '', operand.slice(operand.indexOf('=') + 1)]);
    part.rejectOption(parsed.findOption(unsafeOptions));
    if (parsed.getValues('-f --file').some((path) => /^(?:-$|\/dev\/)/.test(path))) part.runs = 'inline_code';
    else
      analyseTasks(
        part,
        tasks,
        tasks
          .slice(Number(isRebuild(part, tasks)))
          .every((task) => buildNames.has(task) || isBuildName(task)),
      );
    if (tasks.some((task) => /^install\b/.test(task)))
      part.addRisk('runs_later', 'install files outside the project');
  };
}

const NODE_VALUE_OPTIONS = '--prefix -C --dir --cwd -w --workspace --filter -F';
const NODE_ACCOUNT_COMMANDS = createNameSet(
  'owner access dist-tag deprecate adduser logout team org hook star profile npm',
);
const NODE_SETTINGS_COMMANDS = createNameSet('config c set get link ln global pkg');
const NODE_INSTALL_COMMANDS = createNameSet('install i ci add update up upgrade create init');

function analyseNodePackageManager(part: PartBuilder): 'unwrapped' | void {
  const valueOptions = part.program === 'pnpm' ? NODE_VALUE_OPTIONS.replace(' -w ', ' ') : NODE_VALUE_OPTIONS;
  const parsed = new ParsedArguments(part.args, valueOptions, { stopAtOperand: true });
  const operands = parsed.operands[0] === 'workspace' ? parsed.operands.slice(2) : parsed.operands;
  const [subcommand = 'install', ...args] = operands;
  const isNpm = part.program === 'npm';
  if (
    !parsed.hasOnlyOptions(
      `${valueOptions} -s --silent -r --recursive -w --workspaces --if-present -g --global`,
    )
  )
    part.markUnresolved('it has an option that is not analysed');
  if (NODE_INSTALL_COMMANDS.has(subcommand))
    return analyseInstall(
      part,
      part.args.filter((argument) => argument !== subcommand),
    );
  if (NODE_ACCOUNT_COMMANDS.has(subcommand))
    return part.addRisk('outward', 'change your account or packages at the registry');
  if (NODE_SETTINGS_COMMANDS.has(subcommand))
    return part.addRisk('runs_later', "read or change the package manager's settings");
  if (
    /^(?:exec|x|dlx)$/.test(subcommand) ||
    (!isNpm &&
      (BUILD_TOOLS.has(subcommand) || FRAMEWORKS.has(subcommand) || /^(?:node|tsx)$/.test(subcommand)))
  ) {
    checkBuildArguments(part, part.args.slice(0, part.args.length - operands.length));
    return runPackage(part, /^(?:exec|x|dlx)$/.test(subcommand) ? args : operands);
  }
  const isRun = /^run(?:-script)?$/.test(subcommand);
  const [task = subcommand, ...rest] = isRun
    ? new ParsedArguments(args, valueOptions, { stopAtOperand: true }).operands
    : operands;
  if (part.program === 'bun' && isRun)
    part.rejectOption(
      args.slice(0, args.length - rest.length).find((argument) => /^-[ep]|^--(?:eval|print)/.test(argument)),
    );
  if (part.program === 'bun' && /[./]|^-$/.test(task)) return analyseScript(part, task, rest);
  if (!isRun && task === 'audit' && rest.includes('fix'))
    return part.addRisk('outward', 'download newer dependencies, which can run their own code');
  const isInspection = !isRun && /^(?:t|ls|list|why|explain)$/.test(task);
  analyseTasks(part, [task], isInspection || isBuildName(task));
  if (part.group === 'build') return;
  checkOperationNames(part, rest.filter(isOperationName));
  if (isNpm && !isRun && !/^(?:start|view|info|outdated|audit|pack)$/.test(task))
    part.markUnresolved('this subcommand is not analysed');
  // Yarn, pnpm and Bun also run any installed program by its name.
  if (!isNpm && rest.length > 0) part.prefixLength = undefined;
}

const analysePip = createTool({ build: 'list show freeze', known: '', install: 'install download' });
const analyseUv = createTool({ build: 'tree', known: 'venv lock version', install: 'sync add', exec: 'run' });
const analyseGo = createTool({
  build: 'list doc version',
  known: 'mod generate',
  install: 'get install',
  values: '-C',
});

export const TOOLCHAINS: NameTable<ProgramHandler> = {
  [BUILD_TOOL_NAMES]: analyseBuildTool,
  [FRAMEWORK_NAMES]: createTool({ build: 'run', known: 'dev preview serve start' }),
  'npm pnpm yarn bun': analyseNodePackageManager,
  'npx pnpx bunx uvx': (part) => runPackage(part, part.args),
  pip: analysePip,
  uv: (part) => {
    if (part.args[0] === 'tool' && part.args[1] === 'run') return runPackage(part, part.args.slice(2));
    return part.args[0] === 'pip' ? unwrapCommand(part, part.args) : analyseUv(part);
  },
  'poetry pdm pipenv hatch rye pixi': createTool({
    build: 'show',
    known: 'lock',
    install: 'install sync add update',
    exec: 'run',
  }),
  'bundle bundler': createTool({ build: 'list', known: '', install: 'install add update', exec: 'exec' }),
  coverage: (part) => {
    if (part.args[0] === 'run') return unwrapCommand(part, ['python', ...part.args.slice(1)]);
    return createTool({ build: 'report html xml json combine', known: '' })(part);
  },
  cargo: (part) => {
    part.rejectOption(part.args.find((argument) => /^(?:--config|-Z)/.test(argument))?.split('=')[0]);
    return createTool({
      build: 't b c doc tree metadata nextest',
      known: 'run fix',
      install: 'add install fetch update',
    })(part);
  },
  go: (part) => {
    const [subcommand, target = '', ...args] = part.args;
    if (/^env(?: GO(?:PATH|ROOT|OS|ARCH|VERSION|MOD|MODCACHE|CACHE|BIN|FLAGS))+$/.test(part.args.join(' ')))
      return part.classifyAs('build', 2);
    if (subcommand === 'tool' && target === 'cover') return analyseTasks(part, [target], true);
    if (subcommand !== 'run') return analyseGo(part);
    if (!isKnownText(target) || !/^\.|\.go$/.test(target))
      return part.addRisk('outward', 'download and run a Go package');
    analyseScript(part, target, args);
  },
  deno: (part) => {
    if (part.args[0] === 'task' && !part.args[1]?.startsWith('-'))
      return analyseTasks(part, part.args.slice(1, 2));
    return createTool({ known: '', install: 'install add' })(part);
  },
  'dotnet swift dart flutter zig stack cabal meson': createTool({
    build: 'analyze setup list',
    known: 'run',
    install: 'restore add',
  }),
  'bazel bazelisk': createTool({ build: 'query', known: '' }),
  composer: createTool({ install: 'install require update global create-project' }),
  'mix rails turbo nx': (part) => {
    // `rails d` is short for `rails destroy`.
    checkOperationNames(part, part.args[0] === 'd' ? ['destroy'] : part.args.filter(isOperationName));
    if (part.args.some((argument) => /^(?:runner|r|eval|console|c|exec|cmd|do|-e)$/.test(argument)))
      part.runs = 'inline_code';
    else if (
      part.program === 'turbo' &&
      part.args[0] !== 'run' &&
      part.args.filter(isOperationName).length > 1
    ) {
      // Each operand is a task.
      createTool({})(part);
      checkOperationNames(part, part.args.filter(isOperationName));
    } else if (part.args[0] === 'run' && part.program !== 'mix')
      analyseTasks(
        part,
        part.args.filter((argument, index) => index > 0 && !argument.startsWith('-')),
      );
    else return createTool({ build: 'credo dialyzer routes' })(part);
  },
  'pre-commit': createTool({ build: 'run', known: '' }),
  'make gmake ninja': createTaskRunner(
    '-C -f -I --directory --file',
    '',
    '-E --eval -t -p --print-data-base',
  ),
  'just task mage': createTaskRunner('-f -d', '', '-c --command --set --shell-arg --evaluate -g'),
  rake: createTaskRunner('-f', '', '-e -E -p -r --execute --execute-print --execute-continue'),
  'mvn mvnw': createTaskRunner('-f -P -D -T --projects', 'package dependency:tree'),
  'gradle gradlew sbt': createTaskRunner(
    '--tests --console --warning-mode -p -x -P -D',
    'classes jar tasks dependencies',
    '-I',
  ),
  'tox nox': (part) => {
    const parsed = new ParsedArguments(part.args, '-e -s --session');
    const sessions = parsed.getValues('-e -s --session').flatMap((value) => value.split(','));
    createTaskRunner('-e -s -k --session', '', '-x --override')(part);
    checkOperationNames(part, sessions);
    if (!sessions.every((name) => /^py\d*$/.test(name) || isBuildName(name))) part.classifyAs(undefined);
  },
  cmake: (part) => {
    analyseBuildTool(part);
    part.rejectOption(part.args.find((argument) => /^(?:-E|-P|--install$|install$|clean$)/.test(argument)));
  },
};
