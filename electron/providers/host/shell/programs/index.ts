/** Finds the handler for a command's program, behind any wrappers. */
import { basename } from 'node:path';
import { ANALYSIS_LIMITS } from '../../../../../shared/providers/host/analysis.ts';
import { isControlVariable, isHarmlessAssignment } from '../environment.ts';
import { isKnownText } from '../expand.ts';
import { FILE_SET_TOKEN, type PartBuilder } from '../part.ts';
import { formatPath } from '../scope.ts';
import { analyseUnknownProgram, checkArguments } from './arguments.ts';
import { analyseGit } from './git.ts';
import { createNameSet, indexByName, type ProgramHandler } from './handler.ts';
import { analyseScript, INTERPRETERS } from './interpreters.ts';
import { READERS } from './readers.ts';
import { SEARCHERS } from './search.ts';
import { SYSTEM_PROGRAMS } from './system.ts';
import { TOOLCHAINS } from './toolchains.ts';
import { FILE_LIST_READERS, WRAPPERS } from './wrappers.ts';
import { WRITERS } from './writers.ts';

const HANDLERS = indexByName(
  READERS,
  SEARCHERS,
  WRITERS,
  WRAPPERS,
  INTERPRETERS,
  TOOLCHAINS,
  SYSTEM_PROGRAMS,
  {
    git: analyseGit,
  },
);

const SYSTEM_PROGRAM = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;
/** Where a project keeps its own copy of a well-known tool. */
const PROJECT_TOOL =
  /(?:^|\/)(?:(?:node_modules\/\.bin|\.?v?env\/bin|vendor\/bin)\/[^/]+|bin\/(?:rails|rake|rspec|rubocop)|gradlew|mvnw)$/;
const PROGRAM_NAME = /^(?:[\w.+-]+|:|\[\[?)$/;
/** They answer `--version` and `--help` without loading anything from the project. */
const VERSIONED_PROGRAMS = createNameSet(
  `node npm python pip uv ruby perl php java gcc clang make cmake bash rg jq curl docker gh
  kubectl terraform psql claude codex gemini`,
);

function normaliseProgramName(name: string): string {
  return name.replace(
    /^(python|pypy|pip|ruby|perl|php|lua)[\d.]+$|^(mkfs)\.\w+$|^g(rm|cp|mv|ln|dd|find|xargs|shred|truncate|tar|chmod|chown)$/,
    '$1$2$3',
  );
}

/** Returns true if a wrapper replaced `part.argv`. */
function dispatchProgram(part: PartBuilder): boolean {
  const [path = '', ...args] = part.argv;
  const name = normaliseProgramName(basename(path));
  if (!isKnownText(path) || !PROGRAM_NAME.test(name)) {
    part.markUnresolved('its program is not known by a plain name');
    return false;
  }
  if (SYSTEM_PROGRAM.test(path)) part.argv = [basename(path), ...args];
  else if (path.includes('/')) {
    // Any file can have a well-known name, so the name can add risks, but never makes it read-only.
    const handler = HANDLERS.get(name);
    if (!handler || !PROJECT_TOOL.test(path)) {
      if (handler) part.host.analyseChild(part, [name, ...args]);
      analyseScript(part, path, args);
      return false;
    }
    part.runs = 'project_code';
    // A virtual environment's interpreter is a symlink to one outside the project.
    part.accessPaths('write', [path.slice(0, path.lastIndexOf('/')).replace(/\/\.bin$/, '') || '/']);
    part.argv = [basename(path), ...args];
  }
  const isQuery =
    /^--(?:version|help)$/.test(args.join(' ')) ||
    /^(?:(?:node|npm|ruby|php) -v|python -V|java -version)$/.test([name, ...args].join(' '));
  if (VERSIONED_PROGRAMS.has(name) && isQuery) {
    part.classifyAs('read');
    return false;
  }
  // The default file systems of macOS and Windows find `RM` and `rm.exe` as `rm`.
  const handler =
    HANDLERS.get(name) ??
    HANDLERS.get(normaliseProgramName(name.toLowerCase().replace(/\.(?:exe|cmd)$/, '')));
  if (handler && !HANDLERS.has(name)) part.markUnresolved('its program has an unusual spelling');
  const analyseProgram: ProgramHandler = handler ?? analyseUnknownProgram;
  return analyseProgram(part) === 'unwrapped';
}

export function checkAssignments(part: PartBuilder): void {
  for (const [name, value] of part.assignments) {
    if (isHarmlessAssignment(name, value)) continue;
    if (isControlVariable(name) || !/^\w+$/.test(name) || part.runs !== 'project_code')
      part.markUnresolved(`${formatPath(name)} can change which code a program runs`);
    else if (!isKnownText(value)) part.markUnresolved(`the value of ${formatPath(name)} is unknown`);
    else if (/^prod(?:uction)?$/i.test(value) && name !== 'NODE_ENV')
      part.addRisk('outward', 'run against production');
    else checkArguments(part, [value]);
  }
}

function countUnknownArguments(args: readonly string[]): number {
  return args.filter((argument) => !isKnownText(argument)).length;
}

export function analyseInvocation(part: PartBuilder): void {
  for (let depth = 0; dispatchProgram(part); depth += 1)
    if (depth >= ANALYSIS_LIMITS.nestingDepth)
      return part.markUnresolved(`it has more than ${depth} wrappers`);
  // `uv run ls` finds `ls` in the project's environment first.
  if (part.runs === 'project_code' && part.group) part.group = 'build';
  checkAssignments(part);

  if (countUnknownArguments(part.args) > countUnknownArguments(part.textArguments))
    part.markUnresolved('an argument is known only when it runs');
  if (part.fileSet) {
    const hasEmbeddedName = part.argv.some(
      (token) => token !== FILE_SET_TOKEN && token.includes(FILE_SET_TOKEN),
    );
    if (!FILE_LIST_READERS.has(part.program) || (hasEmbeddedName && part.program !== 'echo'))
      part.markUnresolved('the files that it is given are known only when it runs');
  }
}
