import { basename, dirname, join } from 'node:path';
import { isKnownText, UNKNOWN_FIELDS } from '../expand.ts';
import { getStats } from '../file-system.ts';
import { createNameMatcher } from '../glob.ts';
import { ParsedArguments } from '../options.ts';
import { formatPaths, type PartBuilder } from '../part.ts';
import { hasGitReference, isGitConfigWithCredentials, listAncestors } from '../project.ts';
import { checkStagedSecrets } from '../staging.ts';
import { findRemoteHost } from './arguments.ts';
import { analyseGatedGit } from './git-gated.ts';
import { indexByName } from './handler.ts';
import { createFileSet } from './search.ts';
import { transferFiles } from './writers.ts';

/** `args` follow the subcommand. */
type GitHandler = (part: PartBuilder, args: readonly string[]) => void;

const QUERY_TEXT_OPTIONS = '-S -G -e --grep --author --committer --format --pretty --date --since --until';
const UNSAFE_QUERY_OPTIONS = `--output --ext-diff --textconv --filters --open-files-in-pager --no-index --untracked
  --pathspec-from-file --stdin --batch --batch-command --help`;

/** Git expands a quoted glob itself, and its wildcards match hidden files. A literal extension is judged by name. */
function readPathspec(part: PartBuilder, pathspec: string): void {
  if (!isKnownText(pathspec) || !/[*?]/.test(pathspec) || /\*\.\w+$/.test(pathspec)) return;
  const matchesName = createNameMatcher(basename(pathspec));
  const root = dirname(pathspec.replace(/[*?].*/s, '_'));
  part.readTrees([root], { skipsEntry: (name, isDirectory) => !isDirectory && !matchesName(name) });
}

function analyseQuery(part: PartBuilder, args: readonly string[]): void {
  const subcommand = part.argv[1] ?? '';
  const isBlame = subcommand === 'blame';
  const parsed = new ParsedArguments(
    args,
    `-O -X -f -L --grep --author${subcommand === 'grep' ? ' -e' : ''}${/^(?:log|blame)$/.test(subcommand) ? ' -S -G' : ''}`,
  );
  part.classifyAs('read', 2);
  part.rejectOption(parsed.options.some(({ name }) => name === '-O') ? '-O' : undefined);
  const unsafe = parsed.options.filter(({ name }) => !/^--(?:text|filter|untracked-files)$/.test(name));
  part.rejectOption(new ParsedArguments(unsafe.map(({ name }) => name)).findOption(UNSAFE_QUERY_OPTIONS));
  const operands =
    subcommand === 'grep' && !parsed.findOption('-e -f') ? parsed.operands.slice(1) : parsed.operands;
  // `HEAD:.env` and `-L1,5:.env` name a file too.
  const paths = [...operands, ...parsed.getOtherValues(isBlame ? '-L' : QUERY_TEXT_OPTIONS)]
    .filter((operand) => !/^:[!^]|^:\(exclude\)/.test(operand))
    .map((operand) =>
      operand.replace(/^(?::\([^)]*\)|[^/:][^:]*:|:(?:\d:)?)\/?/, (prefix) =>
        part.hasPath(operand) ? prefix : '',
      ),
    );
  const isListing = /^(?:status|ls-files|ls-tree|check-ignore|rev-parse)$/.test(subcommand);
  part.accessPaths(isListing ? 'list' : 'read', paths);
  if (!isListing) for (const path of paths) readPathspec(part, path);
  // If it runs outside a repository or names a path outside it, `git diff` compares any two trees.
  if (subcommand === 'diff') {
    const worktrees = ['.', ...paths.filter(isKnownText)].map(
      (path) => part.host.scope.locator.findRepository(part.resolvePath(path))?.worktree,
    );
    if (worktrees.some((worktree) => !worktree || worktree !== worktrees[0])) part.readTrees(paths);
  }
  if (subcommand === 'ls-files' && parsed.hasOnlyOptions('-z')) {
    const isByExtension = operands.length > 0 && operands.every((operand) => /^\*\.\w+$/.test(operand));
    const skipsEntry = (name: string, isDirectory: boolean): boolean =>
      isByExtension && !isDirectory && !operands.some((operand) => name.endsWith(operand.slice(1)));
    part.output = createFileSet(part, isByExtension || paths.length === 0 ? ['.'] : paths, { skipsEntry });
    if (!isByExtension && !paths.every((path) => part.hasPath(path))) part.output = undefined;
  }
  if (subcommand === 'rev-parse' && args.join(' ') === '--show-toplevel')
    part.output = part.host.scope.locator.findRepository(part.resolvePath('.'))?.worktree;
}

/** Puts `part` in the group of local git if it has only `allowedOptions`. */
function classifyLocal(
  part: PartBuilder,
  parsed: ParsedArguments,
  allowedOptions: string,
  prefixLength = 2,
): void {
  part.classifyAs('git', prefixLength);
  if (!parsed.hasOnlyOptions(`${allowedOptions} -q --quiet -v --verbose`))
    part.markUnresolved('it has an option that is not analysed');
}

function addDestructiveRisk(part: PartBuilder, isDestructive: unknown, effect: string): void {
  if (isDestructive) part.addRisk('destructive', effect);
}

function analyseCommit(part: PartBuilder, args: readonly string[]): void {
  const valueOptions = '-m --message -F --file --author --date --fixup --trailer';
  const parsed = new ParsedArguments(args, valueOptions);
  classifyLocal(
    part,
    parsed,
    `${valueOptions} -a --all -s --signoff --allow-empty --no-edit --no-gpg-sign --amend -n --no-verify`,
  );
  addDestructiveRisk(part, parsed.findOption('--amend'), 'replace the last commit');
  if (parsed.findOption('-n --no-verify')) part.markUnresolved("it skips the repository's commit checks");
  part.textArguments = parsed.getExactValues('-m --message').filter((text) => !text.includes(UNKNOWN_FIELDS));
  part.accessPaths('read', [...parsed.operands, ...parsed.getValues('-F --file')]);
}

function analyseCheckout(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args, '-b -c -B -C --create');
  const { operands } = parsed;
  classifyLocal(part, parsed, '-b -c --create -t --track --no-track --detach -d');
  // Git reads an operand as a path unless it names a commit, and a file need not exist to be restored.
  const repository = part.host.scope.locator.findRepository(part.resolvePath('.'));
  const isRevision = (operand: string): boolean =>
    /\d\.x$/.test(operand) || (repository !== null && hasGitReference(repository.root, operand));
  const isPath = (operand: string): boolean =>
    part.hasPath(operand) ||
    /[*?[]|^[.:/]|\/$/.test(operand) ||
    (/\.[A-Za-z]\w{0,4}$/.test(operand) && !isRevision(operand));
  const isNewBranch = parsed.hasExactOption('-b');
  const restoresFiles =
    part.argv[1] === 'checkout' &&
    (args.includes('--') || operands.length > 1 || (!isNewBranch && operands.some(isPath)));
  const isForced = parsed.findOption('-f -p --force --discard-changes --patch --ours --theirs');
  addDestructiveRisk(part, restoresFiles || isForced, 'discard uncommitted changes');
  addDestructiveRisk(
    part,
    parsed.findOption('-B -C --force-create'),
    'move a branch, which can lose its commits',
  );
}

function analyseBranchOrTag(part: PartBuilder, args: readonly string[]): void {
  const isTag = part.argv[1] === 'tag';
  const filters = '--contains --no-contains --merged --no-merged --points-at --sort --format';
  const parsed = new ParsedArguments(args, `--sort --format --points-at${isTag ? ' -m' : ''}`);
  const listOptions = `${filters} -l --list --show-current --color --no-color -v --verbose ${isTag ? '-n' : '-a -r --all --remotes'}`;
  const isListing =
    parsed.operands.length === 0 || parsed.hasExactOption('-l --list --contains --merged --no-merged');
  if (isListing && parsed.hasOnlyOptions(listOptions)) return part.classifyAs('read', 2);
  classifyLocal(part, parsed, isTag ? '-a -m' : '-m -t --track --no-track -u --set-upstream-to');
  const isDeletion = parsed.findOption('-d -D --delete');
  addDestructiveRisk(part, isDeletion, `delete the ${part.argv[1]} ${formatPaths(parsed.operands)}`);
  addDestructiveRisk(part, parsed.findOption('-f -M -C --force'), `overwrite a ${part.argv[1]}`);
}

function analyseStash(part: PartBuilder, args: readonly string[]): void {
  const [action = 'push', ...rest] = args[0]?.startsWith('-') ? ['push', ...args] : args;
  if (action === 'list' || action === 'show') {
    analyseQuery(part, rest);
    return part.classifyAs('read', 3);
  }
  const parsed = new ParsedArguments(rest, '-m --message');
  classifyLocal(part, parsed, '-m --message -u --include-untracked -k --keep-index --staged --index');
  if (parsed.findOption('-u --include-untracked'))
    checkStagedSecrets(part, action === 'push' ? parsed.operands : []);
  addDestructiveRisk(part, action === 'drop' || action === 'clear', 'discard stashed changes');
  if (!/^(?:push|save|pop|apply|drop|clear)$/.test(action))
    part.markUnresolved('this use of git stash is not analysed');
}

function analyseReset(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args);
  const [first = 'HEAD'] = parsed.operands;
  classifyLocal(part, parsed, '--soft --mixed');
  addDestructiveRisk(part, parsed.findOption('--hard --merge --keep'), 'discard uncommitted changes');
  const keepsBranch = first === 'HEAD' || args[0] === '--' || part.hasPath(first);
  addDestructiveRisk(part, !keepsBranch, 'move the branch, which can drop commits from it');
}

function analyseMerge(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args, '-m --message');
  classifyLocal(
    part,
    parsed,
    '-m --message --no-ff --ff --ff-only --no-edit --squash --no-commit -n -x --continue --stat',
  );
  addDestructiveRisk(part, parsed.findOption('--abort --skip'), 'discard the conflicts resolved so far');
}

function analyseFetch(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args, '--depth');
  const [remote = 'origin', ...refspecs] = parsed.operands;
  classifyLocal(
    part,
    parsed,
    '--all --tags --depth --ff-only --no-rebase --no-edit --dry-run --rebase -p --prune',
  );
  part.classifyAs(undefined, 2);
  addDestructiveRisk(part, parsed.findOption('-r --rebase'), 'rewrite local commits');
  if (!/^[\w-]+$/.test(remote) || part.hasPath(`${remote}/.git`))
    part.addRisk('outward', `fetch from ${findRemoteHost(remote) ?? 'another repository'}`);
  addDestructiveRisk(
    part,
    parsed.findOption('-f --force') ?? refspecs.some((refspec) => /^\+|:/.test(refspec)),
    'overwrite local branches',
  );
}

function analysePush(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args);
  const [remote = 'its remote', ...refspecs] = parsed.operands;
  const destination = findRemoteHost(remote) ?? formatPaths([remote]);
  const isForced =
    parsed.findOption('-f --force-with-lease --mirror') ??
    refspecs.some((refspec) => refspec.startsWith('+'));
  const isDeletion =
    parsed.findOption('-d --delete --prune') ?? refspecs.some((refspec) => refspec.startsWith(':'));
  addDestructiveRisk(
    part,
    isForced,
    `overwrite history on ${destination}, which can lose other people's commits`,
  );
  addDestructiveRisk(part, isDeletion, `delete branches or tags on ${destination}`);
  part.addRisk('outward', `send commits to ${destination}`);
}

function analyseConfig(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args);
  const [key = '', ...values] = parsed.operands[0] === 'get' ? parsed.operands.slice(1) : parsed.operands;
  const isQuery =
    values.length === 0 && parsed.hasOnlyOptions('--get --get-all --local --global -l --list --show-origin');
  if (!isQuery || key === 'edit')
    part.addRisk('runs_later', "change git's settings, which can name programs to run");
  else if (/^(?:user|core|branch|init|pull|push|remote)\./.test(key)) part.classifyAs('read', 2);
  else part.addRisk('secret_file', "print git's settings, which can hold credentials");
}

function analyseWorktree(part: PartBuilder, [action, ...rest]: readonly string[]): void {
  const parsed = new ParsedArguments(rest, '-b');
  if (action === 'list') return part.classifyAs('read', 3);
  classifyLocal(part, parsed, '-b --detach', 3);
  part.accessPaths(
    'write',
    parsed.operands.slice(0, 1).map((path) => `${path}/.`),
  );
  addDestructiveRisk(part, action !== 'add', 'remove or move a worktree');
}

/** A subcommand whose listed actions only read. Any other action has `analyseOther`. */
function createActionHandler(readPattern: RegExp, analyseOther: GitHandler): GitHandler {
  return (part, args) =>
    readPattern.test(args.join(' ')) ? part.classifyAs('read', 2) : analyseOther(part, args);
}

function createDestructiveHandler(effect: string): GitHandler {
  return (part) => part.addRisk('destructive', effect);
}

const analyseRemoteAccess: GitHandler = (part, args) =>
  part.addRisk('outward', `contact ${args.map(findRemoteHost).find(Boolean) ?? 'another machine'}`);

/** An update fetches from remotes that are already configured, as `git fetch` does. */
function analyseSubmodule(part: PartBuilder, args: readonly string[]): void {
  const parsed = new ParsedArguments(args.slice(1));
  addDestructiveRisk(
    part,
    args[0] === 'deinit' || parsed.findOption('-f --force'),
    "discard a submodule's changes",
  );
  if (args[0] === 'add') return analyseRemoteAccess(part, args);
  if (args[0] === 'update' && parsed.hasOnlyOptions('--init --recursive --remote'))
    part.classifyAs(undefined, 3);
  else part.markUnresolved('this use of git submodule is not analysed');
}

const SUBCOMMANDS = indexByName<GitHandler>({
  [`status log diff show blame grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base name-rev
    show-ref for-each-ref diff-tree diff-index diff-files check-ignore count-objects cherry range-diff show-branch version`]:
    analyseQuery,
  add: (part, args) => {
    const parsed = new ParsedArguments(args);
    classifyLocal(part, parsed, '-A --all -u --update -N --intent-to-add -n --dry-run');
    part.accessPaths('read', parsed.operands);
    for (const operand of parsed.operands) readPathspec(part, operand);
    if (!parsed.hasExactOption('-u --update -n --dry-run')) checkStagedSecrets(part, parsed.operands);
  },
  commit: analyseCommit,
  'symbolic-ref': createActionHandler(/^(?:(?:--short|-q|--quiet) )*[\w/]+(?: --short)?$/, (part) =>
    part.markUnresolved('it changes a symbolic reference'),
  ),
  'checkout switch': analyseCheckout,
  'branch tag': analyseBranchOrTag,
  stash: analyseStash,
  reset: analyseReset,
  'merge cherry-pick revert': analyseMerge,
  restore: (part, args) => {
    const parsed = new ParsedArguments(args);
    classifyLocal(part, parsed, '-S --staged');
    addDestructiveRisk(
      part,
      !parsed.hasExactOption('-S --staged') || parsed.findOption('-W --worktree'),
      'discard uncommitted changes',
    );
  },
  rm: (part, args) => {
    const parsed = new ParsedArguments(args);
    classifyLocal(part, parsed, '--cached -r');
    addDestructiveRisk(part, !parsed.hasExactOption('--cached'), `delete ${formatPaths(parsed.operands)}`);
  },
  mv: (part, args) => {
    const parsed = new ParsedArguments(args);
    classifyLocal(part, parsed, '');
    transferFiles(part, parsed.operands, true);
  },
  init: (part, args) => {
    const parsed = new ParsedArguments(args, '-b');
    classifyLocal(part, parsed, '-b --initial-branch');
    part.accessPaths('write', parsed.operands);
  },
  worktree: analyseWorktree,
  config: analyseConfig,
  'fetch pull': analyseFetch,
  push: analysePush,
  'clone ls-remote send-email send-pack request-pull svn p4 daemon lfs': analyseRemoteAccess,
  submodule: createActionHandler(/^(?:status(?: --recursive)?)?$/, analyseSubmodule),
  remote: createActionHandler(/^(?:-v|--verbose|get-url [\w-]+)?$/, (part) =>
    part.addRisk('outward', 'contact a remote, or change where commits are sent'),
  ),
  reflog: (part, args) =>
    args.some((argument) => /^(?:expire|delete|drop|write)$/.test(argument))
      ? part.addRisk('destructive', 'erase the record from which lost commits are recovered')
      : analyseQuery(part, args),
  clean: createActionHandler(
    /^(?:-[dx]*n[dx]*|--dry-run)(?: -[dx]+)*$/,
    createDestructiveHandler('delete untracked files'),
  ),
  'rebase filter-branch filter-repo replace': createDestructiveHandler('rewrite history'),
  'gc prune repack update-ref read-tree checkout-index': createDestructiveHandler(
    'discard commits or changes',
  ),
  'credential credential-store credential-cache': (part) =>
    part.addRisk('secret_file', 'handle stored credentials'),
});

/** A bare repository can be committed inside another, with settings that name programs to run. */
function isInEmbeddedRepository(directory: string): boolean {
  for (const ancestor of listAncestors(directory)) {
    if (
      getStats(join(ancestor, 'HEAD')) &&
      ['objects', 'commondir'].some((name) => getStats(join(ancestor, name)))
    )
      return true;
    if (getStats(join(ancestor, '.git'))) return false;
  }
  return false;
}

export function analyseGit(part: PartBuilder): void {
  const valueOptions = '-C -c --git-dir --work-tree --namespace --config-env';
  const parsed = new ParsedArguments(part.args, valueOptions, { stopAtOperand: true });
  for (const { name, value = '' } of parsed.options) {
    if (name === '-C' && isKnownText(value)) part.cwd = part.resolvePath(value);
    else if (!/^(?:--no-pager|-P|--no-optional-locks|--version)$/.test(name)) part.rejectOption(name);
  }
  const [subcommand = 'version', ...args] = parsed.operands;
  part.argv = [part.argv[0] ?? 'git', subcommand, ...args];
  const analyseSubcommand = SUBCOMMANDS.get(subcommand);
  if (!analyseSubcommand)
    part.markUnresolved('this git subcommand is not analysed, and could be an alias for any command');
  else if (!analyseGatedGit(part, subcommand, args)) analyseSubcommand(part, args);
  part.accessPaths(part.group === 'read' ? 'list' : 'write', ['.']);
  const repository = part.host.scope.locator.findRepository(part.resolvePath('.'));
  const printsRemoteUrl = /^(?:remote .|config .*\bremote\.)/.test(part.argv.slice(1).join(' '));
  const configPath = repository && join(repository.root, '.git', 'config');
  if (printsRemoteUrl && configPath && isGitConfigWithCredentials(configPath))
    part.addRisk('secret_file', 'print a remote URL, which can hold credentials');
  if (isInEmbeddedRepository(part.resolvePath('.')))
    part.markUnresolved('it runs in a bare repository, whose settings can name programs to run');
  part.host.hasMovedFiles ||= part.group !== 'read' && subcommand !== 'add' && subcommand !== 'commit';
}
