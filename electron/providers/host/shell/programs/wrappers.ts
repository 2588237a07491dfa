/** Programs that run another command. */
import { isKnownText, UNKNOWN_FIELDS } from '../expand.ts';
import { ParsedArguments } from '../options.ts';
import { FILE_SET_TOKEN, type PartBuilder } from '../part.ts';
import { createNameSet, type NameTable, type ProgramHandler } from './handler.ts';

/** Parses the options before the wrapped command. One that is not listed makes `part` unresolved. */
export function parseWrapperOptions(
  part: PartBuilder,
  args: readonly string[],
  plainOptions: string,
  valueOptions = '',
): ParsedArguments {
  const parsed = new ParsedArguments(args, valueOptions, { stopAtOperand: true });
  if (!parsed.hasOnlyOptions(`${plainOptions} ${valueOptions}`))
    part.markUnresolved('it has an option that is not analysed');
  if (!args.slice(0, args.length - parsed.operands.length).every(isKnownText))
    part.markUnresolved('an argument is known only when it runs');
  return parsed;
}

export function unwrapCommand(part: PartBuilder, argv: readonly string[]): 'unwrapped' | void {
  if (argv.length === 0) return part.markUnresolved('it names no command to run');
  part.argv = argv;
  return 'unwrapped';
}

function createWrapper(plainOptions: string, valueOptions = '', skippedOperandCount = 0): ProgramHandler {
  return (part) => {
    const { operands } = parseWrapperOptions(part, part.args, plainOptions, valueOptions);
    if (!operands.slice(0, skippedOperandCount).every(isKnownText))
      part.markUnresolved('an argument is known only when it runs');
    return unwrapCommand(part, operands.slice(skippedOperandCount));
  };
}

function takeAssignments(part: PartBuilder, operands: readonly string[]): readonly string[] {
  const commandIndex = operands.findIndex((operand) => !operand.includes('='));
  const assignments = commandIndex < 0 ? operands : operands.slice(0, commandIndex);
  for (const assignment of assignments) {
    const index = assignment.indexOf('=');
    part.assignments.push([assignment.slice(0, index), assignment.slice(index + 1)]);
  }
  return operands.slice(assignments.length);
}

function analyseEnv(part: PartBuilder): 'unwrapped' | void {
  const argv = takeAssignments(part, parseWrapperOptions(part, part.args, '', '-u --unset').operands);
  if (argv.length > 0) return unwrapCommand(part, argv);
  part.addRisk('secret_file', 'print the environment, with any secrets in it');
}

function analyseSudo(part: PartBuilder): 'unwrapped' | void {
  const { operands } = new ParsedArguments(part.args, '-u -g -p -C -D --user --group', {
    stopAtOperand: true,
  });
  part.addRisk('privileged', 'run as root or as another user');
  if (operands.length > 0) return unwrapCommand(part, takeAssignments(part, operands));
}

function analyseCommandBuiltin(part: PartBuilder): 'unwrapped' | void {
  if (/^-[vV]$/.test(part.args[0] ?? '')) return part.classifyAs('read', 2);
  return createWrapper('-p')(part);
}

/** No file name, read as an option, makes these write or run a program. */
export const FILE_LIST_READERS = createNameSet(
  'cat head tail wc grep egrep fgrep ls stat du basename dirname echo',
);

function analyseXargs(part: PartBuilder): 'unwrapped' | void {
  const parsed = parseWrapperOptions(part, part.args, '-0 -r -t --null --no-run-if-empty', '-n -P -L -I');
  const [placeholder] = parsed.getExactValues('-I');
  const argv = parsed.operands.length > 0 ? parsed.operands : ['echo'];
  const fileSet =
    typeof part.input === 'object' && FILE_LIST_READERS.has(argv[0] ?? '') ? part.input : undefined;
  const token = fileSet ? FILE_SET_TOKEN : UNKNOWN_FIELDS;
  if (!fileSet) part.markUnresolved('xargs takes arguments from its input, which is known only when it runs');
  // xargs splits and unquotes names, which could turn `x ../y` or `'..'/y` into another path.
  for (const root of fileSet?.roots ?? []) {
    const paths = part.host.scope.files.walkTree(root, fileSet?.filter);
    if (paths.some(([path]) => /[\s'"\\]|\/-/.test(path.slice(root.length))))
      part.markUnresolved('xargs would split or unquote the name of a file');
  }
  part.fileSet = fileSet;
  part.input = undefined;
  return unwrapCommand(
    part,
    placeholder ? argv.map((argument) => argument.replaceAll(placeholder, token)) : [...argv, token],
  );
}

/** Analyses the text that `part` would run as a script, for its risks. */
function analyseEvaluator(part: PartBuilder): void {
  part.runs = 'inline_code';
  const optionCount = part.args.findIndex((argument) => !/^(?:-|\d+$)/.test(argument));
  const source = part.args.slice(Math.max(optionCount, 0)).join(' ');
  if (isKnownText(source)) part.host.analyseChildScript(part, source);
}

export const WRAPPERS: NameTable<ProgramHandler> = {
  'env cross-env': analyseEnv,
  'sudo doas pkexec run0': analyseSudo,
  command: analyseCommandBuiltin,
  'builtin exec nohup noglob setsid caffeinate chronic unbuffer busybox shx': createWrapper(''),
  time: createWrapper('-p -v -l'),
  'timeout gtimeout': createWrapper('--preserve-status --foreground', '-s -k --signal --kill-after', 1),
  nice: createWrapper('-0 -1 -2 -3 -4 -5 -6 -7 -8 -9', '-n --adjustment'),
  ionice: createWrapper('-t', '-c -n'),
  stdbuf: createWrapper('', '-i -o -e'),
  'xvfb-run': createWrapper('-a --auto-servernum'),
  xargs: analyseXargs,
  'eval watch trap parallel': analyseEvaluator,
};
