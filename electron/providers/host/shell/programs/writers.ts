/** Programs that change files. */
import { basename, dirname, join, relative } from 'node:path';
import { isKnownText } from '../expand.ts';
import { getStats } from '../file-system.ts';
import { ParsedArguments } from '../options.ts';
import { describeDeferredCode } from '../path-risks.ts';
import { formatPaths, isStreamDevice, type PartBuilder } from '../part.ts';
import { checkArguments } from './arguments.ts';
import type { NameTable, ProgramHandler } from './handler.ts';

function parseKnownOptions(part: PartBuilder, allowedOptions: string, valueOptions = ''): ParsedArguments {
  const parsed = new ParsedArguments(part.args, valueOptions);
  part.classifyAs('edit', 1);
  if (!parsed.hasOnlyOptions(allowedOptions)) part.markUnresolved('it has an option that is not analysed');
  return parsed;
}

function isInProject(part: PartBuilder, path: string): boolean {
  return part.host.scope.inspectPath(part.cwd, path, 'list').target.outside === undefined;
}

/** For `cp`, `mv` and `git mv`. */
export function transferFiles(part: PartBuilder, operands: readonly string[], isMove: boolean): void {
  const sources = operands.slice(0, -1);
  const destination = operands.at(-1) ?? '';
  if (isMove) part.accessPaths('write', sources);
  part.readTrees(sources, { followsSymlinks: true });
  if (isMove && isStreamDevice(destination)) part.addRisk('destructive', `discard ${formatPaths(sources)}`);
  if (!isMove && sources.some(isStreamDevice))
    part.addRisk('destructive', `empty ${formatPaths([destination])}`);
  if (!operands.every(isKnownText) || part.risks.length > 0) return;

  const isIntoDirectory = sources.length > 1 || destination.endsWith('/') || part.isDirectory(destination);
  const moveTargets: string[] = [];
  let hasLinks = false;
  for (const source of sources) {
    const target = isIntoDirectory ? `${destination}/${basename(source)}` : destination;
    part.overwritePath(target);
    if (getStats(join(part.resolvePath(dirname(source)), basename(source)))?.isSymbolicLink())
      hasLinks = true;
    if (isMove && isInProject(part, source) && !isInProject(part, target))
      part.addRisk('destructive', `move ${formatPaths([source])} out of the project`);
    if (isMove) moveTargets.push(part.resolvePath(target));
    // An earlier part may create the destination directory.
    if (!isIntoDirectory && describeDeferredCode(join(destination, basename(source))))
      part.accessPaths('write', [join(destination, basename(source))]);
    if (!part.isDirectory(source)) continue;
    const root = part.resolvePath(source);
    for (const [path, entry] of part.host.scope.files.walkTree(root)) {
      const copy = `${target}/${relative(root, path)}`;
      hasLinks ||= entry.isSymbolicLink();
      if (describeDeferredCode(copy) || part.hasPath(copy)) part.overwritePath(copy);
    }
    if (part.hasPath(`${source}/.git`)) part.accessPaths('write', [`${target}/.git`]);
  }
  for (const target of moveTargets) part.host.moveTargets.add(target);
  part.host.hasPendingLinks ||= hasLinks;
  part.host.hasMovedFiles ||= isMove;
}

function analyseLink(part: PartBuilder): void {
  const { operands } = new ParsedArguments(part.args);
  part.accessPaths('write', operands);
  part.markUnresolved('it creates a link, which changes where other paths lead');
  part.host.hasPendingLinks = true;
}

function analyseChmod(part: PartBuilder): void {
  const [mode = '', ...paths] = part.args;
  part.classifyAs('edit', 2);
  if (!/^(?:[ua]?\+x|0?(?:755|644|700|600))$/.test(mode) || paths.some((path) => path.startsWith('-')))
    part.addRisk('privileged', 'change who may read, write or run files');
  part.accessPaths(
    'write',
    paths.filter((path) => !path.startsWith('-')),
  );
}

function createRemover(verb: string): ProgramHandler {
  return (part) => {
    const parsed = new ParsedArguments(part.args, '-s');
    const contents = parsed.findOption('-r -R --recursive') ? ', with everything inside' : '';
    part.addRisk('destructive', `${verb} ${formatPaths(parsed.operands)}${contents}`);
    part.accessPaths('write', parsed.operands);
    part.host.hasMovedFiles = true;
  };
}

function analyseArchiver(part: PartBuilder): void {
  const paths = part.args.filter((argument) => !argument.startsWith('-'));
  part.markUnresolved('the files that it reads or writes are not analysed');
  if (part.args.some((argument) => /^--(?:remove|delete)/.test(argument)))
    part.addRisk('destructive', 'delete files');
  if (paths.some((path) => /^[^/]+:/.test(path)))
    part.addRisk('outward', 'copy files to or from another machine');
  part.readTrees(paths.filter((path) => part.hasPath(path)));
  checkArguments(part, part.args);
}

const SED_REGEX = String.raw`(?:[^/\\\n[]|\\[^\n]|\[(?!\^\])(?:\[:\w+:\]|[^\][/\n])+\])*`;
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|\+\d+|/${SED_REGEX}/I?)`;
const SED_SUBSTITUTIONS = ['/', String.raw`\|`, '#', ',', '@'].map((delimiter) => {
  const regex = SED_REGEX.replaceAll('/', delimiter);
  return String.raw`s${delimiter}${regex}${delimiter}(?:[^${delimiter}\\\n]|\\[^\n])*${delimiter}[gipI\d]*`;
});
/** One command that neither opens a file nor runs a program. */
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})? ?!? ?)?(?:\{|[ai](?:[^\\\n]|\\[^\\])*(?=\n|$)|(?:[pdqnNl=}]|${SED_SUBSTITUTIONS.join('|')}) *(?=[;}\n]|$))[\s;]*`,
  'gy',
);
/** A command that quits early, deletes to the last line, or matches every line and keeps nothing of it. */
const SED_TRUNCATION =
  /(?:^|[;{\n])\s*(?:(?:\d*|\/[^/]*\/) ?q|(?:\d+,\$|\/[.*^$+]*\/|[^;\n]{1,200}!)? ?d|s(\W)\^?\.[*+]\$?\1\1g?)\s*(?:[;}\n]|$)/;
const MAX_SCRIPT_CHARACTERS = 4096;

function analyseSed(part: PartBuilder): void {
  // BSD sed takes the backup suffix as the next argument.
  const args = part.args.filter((argument, index) => argument !== '' || part.args[index - 1] !== '-i');
  const suffixes = args.flatMap((argument) => /^-i(\.\w+)$/.exec(argument)?.[1] ?? []);
  const parseArguments = (stopAtOperand: boolean): ParsedArguments =>
    new ParsedArguments(
      args.map((argument) => argument.replace(/^-i\.\w+$/, '-i')),
      '-e --expression',
      { stopAtOperand },
    );
  const parsed = parseArguments(false);
  const expressions = parsed.getExactValues('-e --expression');
  const scripts = expressions.length > 0 ? expressions : parsed.operands.slice(0, 1);
  const paths = parsed.operands.slice(expressions.length > 0 ? 0 : 1);
  const isInPlace = parsed.findOption('-i --in-place') !== undefined;
  part.classifyAs(isInPlace ? 'edit' : 'read', 1);
  const hasKnownOptions = parsed.hasOnlyOptions(
    '-n -E -r -e -i -u -z -s --quiet --expression --regexp-extended',
  );
  // After `-i`, the rest of an argument is a backup suffix, which can name a directory.
  if (!hasKnownOptions || args.some((argument) => /^-[nErsuz]*i(?!\.\w+$)./s.test(argument)))
    part.markUnresolved('it has an option that is not analysed');
  if (
    scripts.some((script) => script.length > MAX_SCRIPT_CHARACTERS || script.replace(SED_COMMAND, '') !== '')
  )
    part.runs = 'inline_code';
  if (parseArguments(true).getExactValues('-e --expression').length < expressions.length)
    part.markUnresolved('it has a script after an operand, which BSD sed reads differently from GNU sed');
  part.accessPaths(isInPlace ? 'write' : 'read', paths);
  for (const suffix of suffixes) for (const path of paths) part.accessPaths('write', [path + suffix]);
  if (
    isInPlace &&
    (parsed.hasExactOption('-n --quiet') ||
      scripts.some((script) => SED_TRUNCATION.test(script.slice(0, MAX_SCRIPT_CHARACTERS))))
  )
    part.addRisk('destructive', `remove most or all of ${formatPaths(paths)}`);
}

function analyseAwk(part: PartBuilder): void {
  const parsed = new ParsedArguments(part.args, '-F -v', { stopAtOperand: true });
  const [program = '', ...paths] = parsed.operands;
  const printIndex = program.indexOf('print');
  const canRedirect = printIndex >= 0 && /[>|]/.test(program.slice(printIndex));
  part.classifyAs('read', 1);
  if (
    !parsed.hasOnlyOptions('-F -v') ||
    canRedirect ||
    /system|getline|ENVIRON|ARG[VC]|SYMTAB|@|\\\n/.test(part.args.join(' '))
  )
    part.runs = 'inline_code';
  part.accessPaths('read', paths);
}

export const WRITERS: NameTable<ProgramHandler> = {
  mkdir: (part) => part.accessPaths('create_directory', parseKnownOptions(part, '-p -v --parents').operands),
  touch: (part) => part.accessPaths('write', parseKnownOptions(part, '-a -c -m').operands),
  cp: (part) =>
    transferFiles(part, parseKnownOptions(part, '-r -R -a -p -v -f -n -i --recursive').operands, false),
  mv: (part) => transferFiles(part, parseKnownOptions(part, '-v -f -n -i').operands, true),
  tee: (part) => {
    const parsed = parseKnownOptions(part, '-a --append');
    if (parsed.options.length > 0) part.accessPaths('write', parsed.operands);
    else for (const path of parsed.operands) part.overwritePath(path);
  },
  sponge: (part) => {
    for (const path of parseKnownOptions(part, '').operands) part.overwritePath(path);
  },
  'ln link': analyseLink,
  chmod: analyseChmod,
  'rm rmdir unlink rimraf trash trash-put del-cli srm': createRemover('delete'),
  shred: createRemover('overwrite, beyond recovery,'),
  truncate: createRemover('cut off the content of'),
  [`tar bsdtar zip unzip unrar gzip gunzip pigz bzip2 bunzip2 xz unxz lzma zstd 7z 7za cpio rsync patch install split csplit
    ditto rename sd fallocate`]: analyseArchiver,
  'sed gsed': analyseSed,
  'awk gawk mawk nawk': analyseAwk,
};
