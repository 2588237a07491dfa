/** Programs that walk directory trees. */
import type { TreeFilter } from '../file-system.ts';
import { createNameMatcher } from '../glob.ts';
import { ParsedArguments } from '../options.ts';
import { FILE_SET_TOKEN, formatPaths, type FileSet, type PartBuilder } from '../part.ts';
import { createNameSet, type NameTable, type ProgramHandler } from './handler.ts';

const SEARCH_TEXT_OPTIONS = `-e --regexp -A -B -C -m --context --after-context --before-context --max-count`;
const GREP_TEXT_OPTIONS = `${SEARCH_TEXT_OPTIONS} -d -D --directories --devices --include --exclude --exclude-dir --label --binary-files`;
const RIPGREP_TEXT_OPTIONS = `${SEARCH_TEXT_OPTIONS} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E -d
  --max-depth --max-columns --max-filesize --color --colors --sort --sortr --threads --encoding --engine --type-add`;
/** The long options that are known to take no value. */
const SEARCH_FLAGS =
  createNameSet(`--recursive --line-number --no-line-number --ignore-case --smart-case --case-sensitive
  --word-regexp --fixed-strings --extended-regexp --perl-regexp --pcre2 --multiline --invert-match --only-matching --count
  --files-with-matches --files-without-match --with-filename --no-filename --heading --no-heading --hidden --no-ignore
  --no-messages --quiet --color --column --json --vimgrep --stats --text --null`);
/** No file that is secret by name has one of ripgrep's types for these languages. */
const SOURCE_TYPE =
  /^(?:py|python|js|ts|typescript|rust|go|java|kotlin|c|cpp|cs|swift|php|css|html|md|markdown)$/;

/** Undefined unless every pattern is a plain glob over base names, on whose meaning all these programs agree. */
function createNameFilter(patterns: readonly string[]): ((name: string) => boolean) | undefined {
  if (patterns.length === 0 || !patterns.every((pattern) => /^[\w.*?-]+$/.test(pattern))) return undefined;
  const matchers = patterns.map(createNameMatcher);
  return (name) => matchers.some((matchesName) => matchesName(name));
}

/** A filter for files to include. It reads `**\/*.{ts,tsx}` as `*.ts` and `*.tsx` too, which can only include more. */
function createIncludeFilter(patterns: readonly string[]): ((name: string) => boolean) | undefined {
  return createNameFilter(
    patterns.flatMap((pattern) => {
      const name = pattern.replace(/^(?:[\w*-]+\/)+/, '');
      const [, stem, extensions] = /^([\w.*-]+)\{([\w,]+)\}$/.exec(name) ?? [];
      return extensions?.split(',').map((extension) => stem + extension) ?? name;
    }),
  );
}

/** An unknown option may take the next operand as its value. A path is then the pattern, and the search starts at `.`. */
function searchPaths(
  part: PartBuilder,
  parsed: ParsedArguments,
  paths: readonly string[],
  filter: TreeFilter,
): string[] {
  const hasUnknownOption = parsed.options.some(
    ({ name, value }) => name.startsWith('--') && value === undefined && !SEARCH_FLAGS.has(name),
  );
  const hasRoot = !hasUnknownOption && paths.some((path) => path === FILE_SET_TOKEN || part.hasPath(path));
  const roots = hasRoot ? [...paths] : [...paths, '.'];
  part.readTrees(roots, filter);
  return roots;
}

function splitSearchOperands(part: PartBuilder, parsed: ParsedArguments, textOptions: string): string[] {
  part.classifyAs('read', 1);
  part.accessPaths('read', parsed.getOtherValues(textOptions));
  return parsed.operands.slice(parsed.findOption('-e -f --regexp --file') ? 0 : 1);
}

function analyseGrep(part: PartBuilder): void {
  const parsed = new ParsedArguments(part.args, `${GREP_TEXT_OPTIONS} -f --file --exclude-from`);
  const paths = splitSearchOperands(part, parsed, GREP_TEXT_OPTIONS);
  if (!parsed.findOption('-r -R -d --recursive --dereference-recursive --directories')) {
    part.accessPaths('read', paths);
    const isSelecting = paths.length === 0 && parsed.hasOnlyOptions('-v -E -F -i -e -w');
    if (isSelecting && typeof part.input === 'object') part.output = part.input;
    return;
  }
  // With both options, their order decides what happens to a file that matches neither.
  const includes = parsed.findOption('--include') ? parsed.getExactValues('--include') : [];
  const isMixed = parsed.findOption('--include') && parsed.getValues('--exclude --exclude-from').length > 0;
  const isIncluded =
    isMixed || includes.length !== parsed.getValues('--include').length
      ? undefined
      : createIncludeFilter(includes);
  const isExcluded = isMixed ? undefined : createNameFilter(parsed.getExactValues('--exclude'));
  const isExcludedDirectory = createNameFilter(parsed.getExactValues('--exclude-dir'));
  const filter: TreeFilter = {
    followsSymlinks: parsed.findOption('-R -S --dereference-recursive') !== undefined,
    skipsEntry: (name, isDirectory) =>
      isDirectory
        ? isExcludedDirectory?.(name) === true
        : isExcluded?.(name) === true || isIncluded?.(name) === false,
  };
  const roots = searchPaths(part, parsed, paths, filter);
  if (parsed.hasExactOption('-l')) part.output = createFileSet(part, roots, filter);
}

function analyseRipgrep(part: PartBuilder): void {
  const parsed = new ParsedArguments(part.args, `${RIPGREP_TEXT_OPTIONS} -f --file --ignore-file --pre`);
  const paths = splitSearchOperands(part, parsed, RIPGREP_TEXT_OPTIONS);
  part.rejectOption(parsed.findOption('--pre --hostname-bin -z --search-zip'));
  const globs = parsed.getExactValues('-g --glob');
  const includes = globs.filter((glob) => !glob.startsWith('!'));
  const types = parsed.getExactValues('-t --type');
  // A glob or a type that matches a hidden file overrides the default of skipping it.
  const hasOverride = parsed.hasExactOption('--iglob --type-add') || includes.length > 0;
  const readsHidden =
    hasOverride ||
    types.length > 0 ||
    parsed.hasExactOption('--hidden -u --unrestricted') ||
    part.args.some((argument) => /^-\w*\./.test(argument));
  const isSourceOnly = !hasOverride && types.length > 0 && types.every((type) => SOURCE_TYPE.test(type));
  const isIncluded = parsed.hasExactOption('--iglob --glob-case-insensitive')
    ? undefined
    : createIncludeFilter(includes);
  const filter: TreeFilter = {
    followsSymlinks: parsed.hasExactOption('-L --follow'),
    skipsEntry: (name, isDirectory) =>
      (name.startsWith('.') && !readsHidden) || (!isDirectory && isIncluded?.(name) === false),
  };
  const readsInput = part.input !== undefined && paths.length === 0 && !parsed.findOption('-f --files');
  if (readsInput) return;
  let roots: string[];
  if (parsed.hasExactOption('--files')) {
    roots = parsed.operands.length > 0 ? parsed.operands : ['.'];
    part.accessPaths('list', roots);
  } else if (isSourceOnly && !filter.followsSymlinks) {
    roots = searchPaths(part, parsed, paths, { skipsEntry: () => true });
  } else roots = searchPaths(part, parsed, paths, filter);
  if (parsed.hasExactOption('--files -l')) part.output = createFileSet(part, roots, filter);
}

export function createFileSet(
  part: PartBuilder,
  roots: readonly string[],
  filter: TreeFilter,
): FileSet | undefined {
  return part.fileSet || part.unresolved
    ? undefined
    : { roots: roots.map((root) => part.resolvePath(root)), filter };
}

const FIND_VALUE_TESTS =
  createNameSet(`-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype
  -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -perm -user -group -links -newer -newermt -printf`);
const FIND_PLAIN_TESTS =
  createNameSet(`( ) ! -not -a -and -o -or -print -print0 -prune -empty -depth -xdev -mount -ls -quit
  -true -false -readable -writable -executable`);
const FIND_EXEC_ACTIONS = createNameSet('-exec -execdir -ok -okdir');

function analyseFind(part: PartBuilder): void {
  const args = [...part.args];
  const leadingOptions: string[] = [];
  while (/^-[HLPE]$/.test(args[0] ?? '')) leadingOptions.push(args.shift() ?? '');
  const expressionIndex = args.findIndex((argument) => /^(?:-|[(!]$)/.test(argument));
  const operands = args.splice(0, expressionIndex < 0 ? args.length : expressionIndex);
  const roots = operands.length > 0 ? operands : ['.'];
  part.classifyAs('read', 1);
  part.accessPaths('list', roots);
  if (leadingOptions.includes('-L')) part.markUnresolved('it follows symlinks, which may leave the project');

  const commands: string[][] = [];
  const primaries: string[] = [];
  const names: string[] = [];
  for (let primary = args.shift(); primary !== undefined; primary = args.shift()) {
    const isAfterAction = primaries.some((earlier) => /^-(?:exec|print)/.test(earlier));
    const isNegated = /^(?:!|-not)$/.test(primaries.at(-1) ?? '');
    primaries.push(primary);
    if (FIND_VALUE_TESTS.has(primary)) {
      const value = args.shift() ?? '';
      if (primary === '-name' && !isNegated && !isAfterAction) names.push(value);
    } else if (FIND_EXEC_ACTIONS.has(primary)) {
      const end = args.findIndex(
        (token, index) => token === ';' || (token === '+' && args[index - 1] === FILE_SET_TOKEN),
      );
      commands.push(args.splice(0, end < 0 ? args.length : end + 1).slice(0, end < 0 ? undefined : -1));
      if (primary !== '-exec')
        part.markUnresolved(`${primary} runs a command in directories that are not known`);
    } else if (primary === '-delete')
      part.addRisk('destructive', `delete the files that it finds under ${formatPaths(roots)}`);
    else if (!FIND_PLAIN_TESTS.has(primary)) part.rejectOption(primary);
    if (primaries.length > 200) return part.markUnresolved('its expression has more than 200 terms');
  }

  // Each `-name` must hold if the expression is a conjunction. One must hold if it is only a choice of names.
  const isConjunction = !primaries.some((primary) => /^(?:-o|-or|\()$/.test(primary));
  const isChoice =
    /^(?:-(?:type|maxdepth) )*(?:\( -name(?: -o -name)* \)(?: -(?!o)\w+)*|-name(?: -o -name)*)$/.test(
      primaries.join(' '),
    );
  const isIncluded =
    isConjunction || isChoice ? createNameFilter(isChoice ? names : names.slice(0, 1)) : undefined;
  const fileSet = createFileSet(part, roots, {
    skipsEntry: (name, isDirectory) => !isDirectory && isIncluded?.(name) === false,
  });
  if (commands.length > 0 && !fileSet) part.markUnresolved('the files that it finds are not known');
  for (const argv of commands) part.host.analyseChild(part, argv, fileSet);
  if (commands.length === 0 && !primaries.includes('-printf') && !primaries.includes('-ls'))
    part.output = fileSet;
}

function analyseFd(part: PartBuilder): void {
  const text = '-e --extension -t --type -E --exclude -d --max-depth';
  const parsed = new ParsedArguments(part.args, text);
  part.classifyAs('read', 1);
  part.rejectOption(
    parsed.findOption('-x -X -L -C --exec --exec-batch --follow --base-directory --search-path'),
  );
  part.accessPaths('list', ['.', ...parsed.operands.slice(1), ...parsed.getOtherValues(text)]);
}

export const SEARCHERS: NameTable<ProgramHandler> = {
  'grep egrep fgrep': analyseGrep,
  rg: analyseRipgrep,
  'rgrep ag ack ugrep': (part) => {
    part.readTrees(['.', ...part.args.filter((argument) => part.hasPath(argument))], {
      followsSymlinks: true,
    });
    part.markUnresolved('its options are not analysed');
  },
  find: analyseFind,
  'fd fdfind': analyseFd,
};
