/** Judges the arguments of a program whose options are not known one by one. */
import { basename } from 'node:path';
import type { RiskCode } from '../../../../../shared/providers/host/analysis.ts';
import { isKnownText } from '../expand.ts';
import { isSecretPath } from '../path-risks.ts';
import { FILE_SET_TOKEN, type PartBuilder } from '../part.ts';
import { formatPath } from '../scope.ts';
import { indexByName } from './handler.ts';

const RISKS_BY_WORD = indexByName<readonly [RiskCode, string]>({
  [`rm rmi rimraf remove delete del destroy drop purge prune wipe erase truncate reset clean distclean clobber nuke
    uninstall flush flushall flushdb rollback downgrade down fresh kill terminate teardown shred trash clear abandon replant
    mrproper realclean cleanall cleanup dropdb resetdb`]: ['destructive', 'delete or discard something'],
  [`deploy publish unpublish release push upload send ship submit login promote announce tunnel prod production
    staging redeploy jib curl wget ssh scp`]: ['outward', 'reach another machine'],
  'sudo doas reboot shutdown poweroff': ['privileged', 'run as another user'],
  'secret secrets credential credentials token password decrypt printenv dumpdata': [
    'secret_file',
    'handle secrets',
  ],
});

/** A task that changes a database or infrastructure is in no group, even if its name also has `test` or `build`. */
const STATE_CHANGING_WORD =
  /^(?:(?:auto|db)?migrat(?:e|ions?)|apply|deploy\w+|provision|rollout|seeds?|backfill|upgrade)$/;
const FORMATTER_TASK = /(?:^|:)(?:spotless\w*|(?:format|fmt|lint)[:-])apply$|(?:^|:)spotless:apply$/i;

const URL_HOST =
  /\b[a-z][a-z+\d]{1,15}:\/\/(?:[^/@\s?#\\]{0,256}@)?(\[[^\]]{1,64}\]|[^/:\s?#]{1,255})|^[\w.-]{1,64}@([\w.-]{1,255}):/gi;
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])$/i;
const SHELL_SYNTAX = /[;|`\n]|&&|\$\(|^\s*(?:rm|git|curl|sh|bash|sudo|cat|mv|cp)\s/;
const TEST_NAME_OPTION = /^(?:-t|-k|-g|-run|--grep|--testNamePattern|--filter|--logger|--example)$/;
const CODE_OPTION = /^(?:-[ce]|--(?:eval|exec|execute|command|code|call))$/;
/** Subcommands that run given code, and programs that an unknown wrapper might run. */
const CODE_OPERAND =
  /^(?:(?:db)?shell(?:_plus)?|console|repl|runner|tinker|eval|exec|(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby|git|find|xargs|sed|mv|cp|dd|tee|chmod|chown|docker|kubectl|terraform|aws|gh|rsync|nc|env)$/;
const OUTPUT_OPTION = /^(?:-o|--?out(?:put)?(?:-?file)?|--junit-?xml)$/i;
const SOURCE_FILE =
  /(?:\.(?:md|[cm]?[jt]sx?|py|go|rs|java|kt|rb|cs|php|[ch](?:pp)?|sh|toml|ya?ml)|package\.json|Makefile)$/;
const OUTPUT_DIRECTORY = /(?:^|\/)(?:build|dist|out|target|coverage|tmp)\//;
/** An option that names an operation, or whose value does: `--drop`, `--target=deploy`, `-t:Clean`. */
const OPERATION_OPTION =
  /^--(?:delete|drop|clear|force-reset|accept-data-loss|clean|push|publish|deploy|prod|upload)$|^[-/](?:t|target):|^[-/]p:(?:Deploy|Publish)/i;
const MAX_PATH_CHARACTERS = 1024;

export function findRemoteHost(text: string): string | undefined {
  return [...text.matchAll(URL_HOST)]
    .map((match) => match[1] ?? match[2] ?? '')
    .find((host) => !LOOPBACK_HOST.test(host));
}

export function splitWords(name: string): string[] {
  return name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

/** Flags subcommands, tasks and scripts by their names: `deploy`, `db:drop`, `publish.sh`. */
export function checkOperationNames(part: PartBuilder, names: readonly string[]): void {
  for (const name of names) {
    const words = splitWords(basename(name));
    // `build:prod` and `assembleRelease` name a configuration, and `test_delete.py` names what it tests.
    const isBuild = /^(?:build|assemble|compile|bundle)$/.test(words[0] ?? '');
    if (/^(?:test_[\w-]+\.\w+|[\w.-]+[._](?:test|spec)\.\w+)$/.test(basename(name))) continue;
    const changesState = name.startsWith('db:') || words.some((word) => STATE_CHANGING_WORD.test(word));
    if (changesState && part.group && !FORMATTER_TASK.test(name)) part.classifyAs(undefined);
    for (const word of words) {
      const risk =
        isBuild && /^(?:prod|production|release)$/.test(word) ? undefined : RISKS_BY_WORD.get(word);
      if (risk) part.addRisk(risk[0], `run "${formatPath(name)}", which by its name may ${risk[1]}`);
    }
  }
}

/** Treats each argument that could be a path as one that the program writes, and each URL as one that it contacts. */
export function checkArguments(part: PartBuilder, args: readonly string[]): void {
  part.accessPaths('write', part.resolvePath('.') === part.host.scope.project?.worktree ? [] : ['.']);
  for (const [index, argument] of args.entries()) {
    const host = findRemoteHost(argument);
    if (host) part.addRisk('outward', `contact ${host}`);
    const isExampleName = part.program === 'rspec' && args[index - 1] === '-e';
    const isTestName =
      (isExampleName || TEST_NAME_OPTION.test(args[index - 1] ?? '')) && part.group === 'build';
    if (
      (!isTestName && CODE_OPTION.test(args[index - 1] ?? '') && /[\s(]/.test(argument)) ||
      SHELL_SYNTAX.test(argument.replace(isTestName ? /[;|]/g : /(?<=\w)\|(?=\w)/g, ''))
    )
      part.markUnresolved('an argument may be a command or inline code');
    if (OPERATION_OPTION.test(argument)) checkOperationNames(part, [argument]);
    const [, option = args[index - 1] ?? '', value = argument] = /^(-[\w-]+)=(.*)$/s.exec(argument) ?? [];
    if (option === '--target') checkOperationNames(part, [value]);
    if (OUTPUT_OPTION.test(option) && SOURCE_FILE.test(value) && !OUTPUT_DIRECTORY.test(value))
      part.overwritePath(value);
    if (argument.length > MAX_PATH_CHARACTERS)
      part.markUnresolved(`an argument is longer than ${MAX_PATH_CHARACTERS} characters`);
    if (argument.startsWith('file:')) part.markUnresolved('an argument is a file URL');
    if (
      argument.length > MAX_PATH_CHARACTERS ||
      !isKnownText(argument) ||
      /^(?:[\w-]+=)?[a-z+]+:\/\/(?!.*\.\.)/.test(argument)
    )
      continue;
    const values = new Set([
      argument,
      argument.replace(/^-[A-Za-z]/, ''),
      ...argument.split(/[=,@]|:(?![\\/])/),
    ]);
    const paths = [...values].filter(
      (value) =>
        /^[^-]/.test(value) &&
        (value === FILE_SET_TOKEN || /^\.|\/[^/]/.test(value) || isSecretPath(value) || part.hasPath(value)),
    );
    part.accessPaths('write', paths);
  }
}

export function isOperationName(token: string | undefined): token is string {
  return /^[A-Za-z][\w:-]*$/.test(token ?? '');
}

export function checkCodeOperands(part: PartBuilder, args: readonly string[]): void {
  if (
    args.some(
      (argument) => CODE_OPERAND.test(argument) || /^--(?:eval|exec|execute|command)\b/.test(argument),
    )
  )
    part.markUnresolved('it may run another command or inline code');
}

/** A program of which nothing is known. */
export function analyseUnknownProgram(part: PartBuilder): void {
  const operands = part.args.filter((argument) => /^[\w:./-]+$/.test(argument) && !argument.startsWith('-'));
  checkOperationNames(part, [part.program, ...operands.filter((operand) => !/[./]/.test(operand))]);
  checkArguments(part, part.args);
  checkCodeOperands(part, part.args);
  const [first, second] = part.args;
  if (first === 'install') part.addRisk('outward', 'install packages, which can run their own code');
  part.classifyAs(undefined, !isOperationName(first) ? undefined : isOperationName(second) ? 3 : 2);
}
