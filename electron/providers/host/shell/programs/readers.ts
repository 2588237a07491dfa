/** Programs that only read, unless an option says otherwise. */
import { availableParallelism } from 'node:os';
import { isPublicVariable } from '../environment.ts';
import { isKnownText, UNKNOWN_FIELDS } from '../expand.ts';
import { ParsedArguments } from '../options.ts';
import type { PartBuilder } from '../part.ts';
import type { AccessMode } from '../scope.ts';
import type { NameTable, ProgramHandler } from './handler.ts';

interface ReaderOptions {
  /** Options whose value is not a path. Every other value and operand is treated as one. */
  readonly text?: string;
  /** Options whose value is a path, where it can be attached: `-ffile`. */
  readonly paths?: string;
  /** Options that write, run a program, or read the names of further files. */
  readonly unsafe?: string;
  /** Its second operand is an output file. */
  readonly hasOutputOperand?: true;
  /** It prints some lines of its input unchanged when it has only these options. */
  readonly selecting?: string;
}

function checkOutputOperand(part: PartBuilder, operands: readonly string[]): void {
  if (operands.length <= 1 && !part.fileSet) return;
  part.markUnresolved('its last operand is a file that it would overwrite');
  part.overwritePath(operands.at(-1) ?? '');
}

function createReader(mode: AccessMode, options: ReaderOptions = {}): ProgramHandler {
  const { text = '', paths = '', unsafe = '', hasOutputOperand, selecting } = options;
  return (part) => {
    const parsed = new ParsedArguments(part.args, `${text} ${paths}`);
    const { operands } = parsed;
    part.classifyAs('read', 1);
    part.rejectOption(parsed.findOption(`${unsafe} --files0-from`));
    // On macOS, an option that follows an operand is one more file.
    const trailing = new ParsedArguments(part.args, `${text} ${paths}`, { stopAtOperand: true }).operands;
    const operandSet = new Set(operands);
    const trailingFiles = trailing.filter(
      (argument) => !operandSet.has(argument) && part.hasPath(argument) && !part.isDirectory(argument),
    );
    part.accessPaths(mode, [...operands, ...parsed.getOtherValues(text), ...trailingFiles]);
    if (mode === 'list' && !operands.some((operand) => part.hasPath(operand))) part.accessPaths(mode, ['.']);
    if (hasOutputOperand) checkOutputOperand(part, trailing);
    const isSelecting = selecting !== undefined && operands.length === 0 && parsed.hasOnlyOptions(selecting);
    if (isSelecting && typeof part.input === 'object') part.output = part.input;
  };
}

/** A program that reads no file. `pattern` must match each argument. */
function createInformer(pattern = /^/): ProgramHandler {
  return (part) => {
    part.classifyAs('read', 1);
    if (!part.args.every((argument) => pattern.test(argument)))
      part.markUnresolved('it has an argument that may change the system');
  };
}

function analyseEcho(part: PartBuilder): void {
  part.classifyAs('read', 1);
  part.textArguments = part.args;
  const text = part.args.join(' ');
  if (!/^-|\\/.test(text) && isKnownText(text) && !part.fileSet) part.output = `${text}\n`;
}

function analysePrintf(part: PartBuilder): void {
  const [format = '', ...values] = part.args;
  part.classifyAs('read', 1);
  // zsh evaluates the argument of a numeric conversion as an expression.
  if (!/%[^a-zA-Z%]{0,20}[^s\d.%-]/.test(format) && isKnownText(format)) part.textArguments = values;
  else if (values.some((value) => value.includes('[')))
    part.markUnresolved('an argument may be evaluated as code');
  if (/^-v|%[^a-zA-Z%]{0,20}n/.test(format)) part.markUnresolved('it assigns a variable');
}

function analyseTest(part: PartBuilder): void {
  const { args } = part;
  part.classifyAs('read', 1);
  // Bash evaluates array subscripts, with their substitutions, in these operands.
  const isArithmetic = (index: number): boolean =>
    part.program === '[[' &&
    [args[index - 1], args[index + 1]].some((token) => /^-(?:eq|ne|[lg][te])$/.test(token ?? ''));
  if (args.some((token, index) => /^-[vR]$/.test(token) || (isArithmetic(index) && !/^\d+$/.test(token))))
    part.markUnresolved('an operand may be evaluated as code');
  part.textArguments = args.filter(
    (token, index) =>
      !token.includes(UNKNOWN_FIELDS) &&
      (/^(?:-[nz]|!?==?)$/.test(args[index - 1] ?? '') ||
        /^(?:!?==?|-(?:eq|ne|[lg][te]))$/.test(args[index + 1] ?? '')),
  );
  part.accessPaths(
    'list',
    args.filter((_, index) => /^-[b-hkprsuwxGLNOS]$/.test(args[index - 1] ?? '')),
  );
}

function analyseCat(part: PartBuilder): void {
  createReader('read')(part);
  if (part.args.length === 0) part.output = part.input;
}

function analyseDiff(part: PartBuilder): void {
  const parsed = new ParsedArguments(part.args, '-X -x -I -U -C --exclude --label');
  part.classifyAs('read', 1);
  const paths = [...parsed.operands, ...parsed.getOtherValues('-x -I -U -C --exclude --label')];
  part.readTrees(paths, { followsSymlinks: true });
}

function analyseSort(part: PartBuilder): void {
  const text = '-t -k -S --key --field-separator';
  const unsafe = '-o --output --compress-program';
  createReader('read', { text, paths: '-o -T', unsafe, selecting: '-u -r -n -V -f -z' })(part);
  for (const path of new ParsedArguments(part.args, `${text} -o --output`).getValues('-o --output'))
    part.overwritePath(path);
}

/** xxd reads only the first letter of an option, so `-ps` is not `-p -s`. Its second operand is an output file. */
function analyseXxd(part: PartBuilder): void {
  const { args } = part;
  part.classifyAs('read', 1);
  let index = 0;
  for (let option; /^-./s.test((option = args[index] ?? '')); index += 1) {
    if (/^-[cglos]$/.test(option)) index += 1;
    else if (!/^-(?:[abdeipuCE]|ps|[cglos]\d+)$/.test(option)) part.rejectOption(option);
  }
  part.accessPaths('read', args.slice(index));
  checkOutputOperand(part, args.slice(index));
}

function analyseJq(part: PartBuilder): void {
  const args = [...part.args];
  for (let index = args.length - 1; index >= 0; index -= 1)
    if (/^--arg(?:json)?$/.test(args[index] ?? '')) args.splice(index, 3);
  const parsed = new ParsedArguments(args, '--indent');
  const [filter = '', ...paths] = parsed.operands;
  part.classifyAs('read', 1);
  part.rejectOption(parsed.findOption('-f -L --from-file --library-path --rawfile --slurpfile --run-tests'));
  if (
    part.args.includes('--') ||
    /^--arg(?:json)?$/.test(part.args.find((_, index) => /^--arg/.test(part.args[index - 1] ?? '')) ?? '')
  )
    part.markUnresolved('its arguments are ambiguous');
  if (/(?<![.\w])(?:env|ENV)\b/.test(filter))
    part.addRisk('secret_file', 'read the environment, with any secrets in it');
  if (/(?<![.\w])(?:import|include|modulemeta)\b/.test(filter)) part.runs = 'inline_code';
  part.accessPaths('read', paths);
}

function analysePrintenv(part: PartBuilder): void {
  part.classifyAs('read');
  if (part.args.length === 0 || !part.args.every(isPublicVariable))
    part.addRisk('secret_file', 'print environment variables, which may hold secrets');
}

function analysePs(part: PartBuilder): void {
  // Other processes' arguments can hold secrets, so it is not in the read-only group.
  part.classifyAs(undefined, 1);
  if (part.args.some((argument) => /^(?:[a-zA-Z]*e[a-zA-Z]*|-\w*E\w*)$|environ/.test(argument)))
    part.addRisk('secret_file', "print other processes' environments, with any secrets in them");
}

const LINE_COUNT_OPTIONS = '-n --lines -0 -1 -2 -3 -4 -5 -6 -7 -8 -9';

export const READERS: NameTable<ProgramHandler> = {
  echo: analyseEcho,
  printf: analysePrintf,
  'test [ [[': analyseTest,
  pwd: (part) => {
    createInformer()(part);
    if (part.args.length === 0) part.output = part.cwd;
  },
  'true false : sleep seq basename dirname tr whoami id groups uname arch uptime which type whereis free df':
    createInformer(),
  'wait jobs': createInformer(/^\d+$/),
  date: createInformer(/^(?:\+.*|-u|-R|-I\w*|--utc|--(?:iso-8601|rfc-3339)(?:=\w+)?)$/),
  hostname: createInformer(/^-[sfiI]$/),
  'ls stat readlink realpath': createReader('list'),
  du: createReader('list', { paths: '-X' }),
  tree: createReader('list', {
    text: '-I -P -L',
    unsafe: '-o -R -l --fromfile --fromtabfile --hintro --houtro --infofile --gitfile',
  }),
  cat: analyseCat,
  'head tail': createReader('read', { text: '-n -c --lines --bytes', selecting: LINE_COUNT_OPTIONS }),
  // Counts reveal no more than metadata, so a set of files may include secret ones.
  wc: (part) => createReader(part.fileSet ? 'list' : 'read')(part),
  nproc: (part) => {
    createInformer()(part);
    // Other systems may lack the program, and the substitution is then empty.
    if (part.args.length === 0 && process.platform === 'linux') part.output = String(availableParallelism());
  },
  'nl tac rev fold expand od cmp comm column cksum': createReader('read'),
  strings: (part) => {
    createReader('read')(part);
    // `@FILE` stands for the arguments in that file, which an error message then prints.
    part.rejectOption(part.args.find((argument) => argument.startsWith('@')));
  },
  hexdump: createReader('read', { unsafe: '-f' }),
  'md5sum sha1sum sha256sum sha512sum shasum md5': createReader('read', { unsafe: '-c --check' }),
  'cut paste': createReader('read', { text: '-d --delimiter' }),
  file: createReader('read', {
    unsafe: '-f -m -M -C -z -Z --files-from --magic-file --compile --uncompress',
  }),
  base64: createReader('read', { paths: '-i -o', unsafe: '-o --output' }),
  uniq: createReader('read', { text: '-f -s -w', hasOutputOperand: true, selecting: '' }),
  xxd: analyseXxd,
  sort: analyseSort,
  diff: analyseDiff,
  jq: analyseJq,
  printenv: analysePrintenv,
  'ps pgrep lsof ss netstat': analysePs,
};
