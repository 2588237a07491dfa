/** Shells and language runtimes, and the scripts that they run. */
import { basename } from 'node:path';
import { isKnownText } from '../expand.ts';
import { ParsedArguments } from '../options.ts';
import { FILE_SET_TOKEN, isStreamDevice, type PartBuilder } from '../part.ts';
import {
  checkArguments,
  checkCodeOperands,
  checkOperationNames,
  isOperationName,
  splitWords,
} from './arguments.ts';
import { createNameSet, type NameTable, type ProgramHandler } from './handler.ts';
import { unwrapCommand } from './wrappers.ts';

const BUILD_WORDS =
  createNameSet(`test tests spec specs unit e2e integration build compile assemble lint check checks
  typecheck types type tsc format fmt prettier eslint vet verify validate coverage cov bench benchmark clippy jest vitest
  spotless detekt rubocop`);

/** Whether a script or task is for testing or building, by its name: `test:unit`, `run_tests.sh`. */
export function isBuildName(name: string): boolean {
  return splitWords(basename(name)).some((word) => BUILD_WORDS.has(word));
}

/** `part` runs the file `script` with `args`, which end `part.argv`. */
export function analyseScript(part: PartBuilder, script: string, args: readonly string[]): void {
  part.accessPaths('read', [script]);
  const { scope } = part.host;
  const isFile = isKnownText(script) && !isStreamDevice(script) && script !== FILE_SET_TOKEN;
  const isInside = isFile && scope.inspectPath(part.cwd, script, 'read').target.outside === undefined;
  part.runs = isFile ? 'project_code' : 'inline_code';
  if (!isInside) part.markUnresolved('it runs code from outside the project');
  const [first] = args;
  const hasTask = isOperationName(first);
  // Its operands name the applications to test.
  const isDjangoTest = basename(script) === 'manage.py' && first === 'test';
  const isBuild = isBuildName(script) || (hasTask && basename(script) === 'manage.py' && isBuildName(first));
  part.classifyAs(isBuild ? 'build' : undefined, part.argv.length - args.length + Number(hasTask));
  checkOperationNames(part, [script, ...(isDjangoTest ? [] : args.filter(isOperationName))]);
  if (basename(script) === 'setup.py' && first === 'install')
    part.addRisk('runs_later', 'install files outside the project');
  checkCodeOperands(part, args);
  checkArguments(part, args);
}

interface RuntimeOptions {
  /** Options with no value that load no code. With any other option it counts as inline code. */
  readonly plain: string;
  /** Options whose value is a directory from which it loads code. */
  readonly directories?: string;
  /** The option with which it only checks the script's syntax. */
  readonly check?: string;
}

function createRuntime({ plain, directories = '', check = '' }: RuntimeOptions): ProgramHandler {
  return (part) => {
    const parsed = new ParsedArguments(part.args, directories, { stopAtOperand: true });
    const [script, ...args] = parsed.operands;
    if (script === undefined || !parsed.hasOnlyOptions(`${plain} ${directories} ${check}`)) {
      part.runs = 'inline_code';
      return;
    }
    part.accessPaths(
      'write',
      parsed.getExactValues(directories).flatMap((value) => value.split(':')),
    );
    analyseScript(part, script, args);
    if (parsed.hasExactOption(check)) part.classifyAs('build', part.argv.length - args.length);
  };
}

function analyseShell(part: PartBuilder): void {
  const parsed = new ParsedArguments(part.args, '-o', { stopAtOperand: true });
  const [first, ...rest] = parsed.operands;
  const hasKnownOptions =
    parsed.hasOnlyOptions('-c -l -e -u -x -n -o --login --norc --noprofile') &&
    parsed.getValues('-o').every((name) => name === 'pipefail') &&
    !first?.startsWith('+');
  const isCommand = parsed.hasExactOption('-c');
  if (first !== undefined && !isCommand && hasKnownOptions) return analyseScript(part, first, rest);
  const source = isCommand ? first : part.input;
  const isKnown = typeof source === 'string' && isKnownText(source);
  // The script's commands become parts of their own, so the shell adds nothing if all of it is known.
  if (isKnown && isCommand && hasKnownOptions && !part.fileSet) part.classifyAs('read');
  else part.runs = 'inline_code';
  if (isKnown) part.host.analyseChildScript(part, source);
}

const PYTHON_TOOL_MODULES =
  createNameSet(`pytest unittest mypy ruff black isort flake8 pylint pyright coverage tox nox
  pip uv poetry twine py_compile compileall doctest mkdocs sphinx`);

const PYTHON_PLAIN_OPTION = /^(?:-[uBOIEsSq]+|-W ?(?:error|ignore|default)(?:::\w+)?|-X ?(?:dev|utf8))$/;

/** The number of leading arguments that are options which load no code. */
function countPlainPythonOptions(args: readonly string[]): number {
  let count = 0;
  for (;;) {
    const length = /^-[WX]$/.test(args[count] ?? '') ? 2 : 1;
    if (!PYTHON_PLAIN_OPTION.test(args.slice(count, count + length).join(' '))) return count;
    count += length;
  }
}

function analysePython(part: PartBuilder): 'unwrapped' | void {
  const [option, module = '', ...args] = part.args.slice(countPlainPythonOptions(part.args));
  if (option !== '-m') return createRuntime({ plain: '-u -B -O -I -E -s -S -q' })(part);
  if (PYTHON_TOOL_MODULES.has(module)) return unwrapCommand(part, [module, ...args]);
  if (module === 'json.tool' && !part.hasPath('json') && !part.hasPath('json.py')) {
    const [input = '-', ...outputs] = args;
    part.classifyAs('build', 3);
    part.accessPaths('read', [input]);
    part.rejectOption(args.find((argument) => /^-./.test(argument)));
    for (const output of outputs) part.overwritePath(output);
    return;
  }
  const path = module.replaceAll('.', '/');
  const isProjectModule = [path, `${path}.py`, `src/${path}`, `src/${path}.py`].some((candidate) =>
    part.hasPath(candidate),
  );
  if (module === 'http.server') part.addRisk('outward', 'serve these files to the network');
  else if (/^(?:timeit|pdb|code|runpy|cProfile|profile|trace|asyncio|IPython)$/.test(module))
    part.runs = 'inline_code';
  else if (!isProjectModule && !/^(?:venv|build)$/.test(module) && !module.includes('_'))
    part.markUnresolved('it runs a module from outside the project');
  else analyseScript(part, path, args);
}

const NODE_OPTIONS = `--test --check -c --watch --no-warnings --enable-source-maps --experimental-strip-types
  --experimental-vm-modules --experimental-test-coverage --max-old-space-size --trace-warnings --test-only`;
const NODE_VALUE_OPTIONS = '--test-name-pattern --test-concurrency --test-timeout';

function analyseNode(part: PartBuilder): 'unwrapped' | void {
  if (part.args[0] === '--run') return unwrapCommand(part, ['npm', 'run', ...part.args.slice(1)]);
  // Only well-known loaders and reporters: any other value could be a `data:` URL.
  const args = part.args
    .join('\n')
    .replace(/^(?:--import[=\n]tsx|--test-reporter[=\n](?:spec|tap|dot))$/gm, '--no-warnings')
    .split('\n');
  const isRewritable = !part.args.some((argument) => argument.includes('\n'));
  const parsed = new ParsedArguments(isRewritable ? args : part.args, NODE_VALUE_OPTIONS, {
    stopAtOperand: true,
  });
  const [script, ...rest] = parsed.operands;
  if (!parsed.hasOnlyOptions(`${NODE_OPTIONS} ${NODE_VALUE_OPTIONS}`)) part.runs = 'inline_code';
  else if (parsed.hasExactOption('--test --check -c')) {
    part.classifyAs('build', 2);
    checkArguments(part, parsed.operands);
  } else if (script && script !== 'inspect') analyseScript(part, script, rest);
  else part.runs = 'inline_code';
}

function analyseSource(part: PartBuilder): void {
  const [script = ''] = part.args;
  analyseScript(part, script, part.args.slice(1));
  if (/(?:^|\/)\.?v?env\/bin\/activate$/.test(script)) part.classifyAs('build', 2);
  else part.markUnresolved('a sourced file can redefine any later command');
}

export const INTERPRETERS: NameTable<ProgramHandler> = {
  'sh bash zsh dash': analyseShell,
  'python pypy': analysePython,
  'node nodejs tsx ts-node': analyseNode,
  ruby: createRuntime({ plain: '-w', directories: '-I', check: '-c' }),
  php: createRuntime({ plain: '', check: '-l' }),
  'perl lua Rscript julia elixir': createRuntime({ plain: '' }),
  'source .': analyseSource,
  [`ash mksh fish ksh csh tcsh nu pwsh powershell cmd osascript irb ipython R tclsh expect jshell groovy scala ghci guile racket
    vi vim nvim ex ed emacs gdb lldb sqlite3 duckdb script screen tmux flock yq dc m4`]: (part) => {
    part.runs = 'inline_code';
    checkArguments(part, part.args);
    checkOperationNames(
      part,
      part.args
        .slice(0, 20)
        .flatMap((argument) => argument.split(/\s+/, 50))
        .filter(isOperationName),
    );
  },
};
