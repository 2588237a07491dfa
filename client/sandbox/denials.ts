/** The kernel's errors do not mention the sandbox, so the launcher says what was denied and how to ask for it. */
import { appendFileSync, existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isWithin } from '../../shared/paths.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { DENIALS_FILE_NAME, RUN_FILE_NAME } from '../run-endpoint.ts';
import type { FileView } from './file-view.ts';
import { resolveRealPath } from './paths.ts';

const MAX_DENIAL_COUNT = 200;
const HOW_TO_ASK =
  'If it is needed, ask the user to add the path to this project’s sandbox in Countersign, under Agents.';
/** Writes that programs attempt by themselves, and do without. */
const INCIDENTAL_PATH =
  /^\/(?:dev|proc|sys)\/|\/__pycache__\b|\/\.claude(?:\.json\b|\/plugins\/store$)|\/\.local(?:\/state\b|\/share\/applications\b|(?:\/share)?$)/;

function findInnermostPath(path: string, directories: readonly string[]): string {
  return directories.reduce(
    (best, next) => (isWithin(path, next) && next.length > best.length ? next : best),
    '',
  );
}

/** The entry of `view` that decides the access to `path`. */
function findDecidingPath(path: string, view: FileView): string {
  return findInnermostPath(path, [...view.hiddenPaths, ...view.readablePaths, ...view.writablePaths]);
}

function describeProtectedWrite(path: string, protectedPath: string): string {
  if (protectedPath.endsWith('/.git/'))
    return `The sandbox denied a write to ${protectedPath}, since a new repository’s hooks would run outside it. Ask the user to run git init and start the run again.`;
  if (/\/\.git\/(?:.*\/)?config$/.test(path))
    return `The sandbox denied a write to ${path}, since git’s settings can make code run outside it. No upstream, remote or setting was saved, but a push or a branch change took effect. Name the remote and branch (git pull origin BRANCH), pass a setting with git -c, or ask the user to make this change.`;
  return `The sandbox denied a write to ${path}, which would make code run outside it. Ask the user to make this change.`;
}

/** `line` is a report of the runtime's monitor, such as `deny openat /etc/hosts`. */
export function describeDeniedWrite(line: string, view: FileView): string | undefined {
  const [, operation = '', path = ''] = /^(?:.*\) )?deny(?:\(\d+\))? (\S+) (\/.*)$/.exec(line) ?? [];
  if (!path || INCIDENTAL_PATH.test(path) || /^file-read|^network/.test(operation)) return undefined;
  // `mkdir -p` tries every parent, and the start script prepares the hidden directories.
  if (/^mkdir|chmod|^symlink/.test(operation) && (existsSync(path) || path.endsWith(RUN_FILE_NAME)))
    return undefined;
  const protectedPath = view.protectedPaths.find((root) => isWithin(path, root.replace(/\/$/, '')));
  if (protectedPath) return describeProtectedWrite(path, protectedPath);
  if ([...view.privateDirectories, ...view.writablePaths].includes(findDecidingPath(path, view)))
    return undefined;
  const [gitDirectory] = /^.*?\/\.git(?=\/)/.exec(path) ?? [];
  return gitDirectory
    ? `The sandbox denied a write to ${gitDirectory}, which is outside the project. To commit, ask the user to start the run at the repository’s root, or to add that path to this project’s sandbox in Countersign, under Agents.`
    : `The sandbox denied a write to ${path}. ${HOW_TO_ASK}`;
}

/** For the existing paths in `command` that look absent inside. */
export function describeHiddenPaths(command: readonly string[], home: string, view: FileView): string[] {
  const mentionedPaths = command.join(' ').match(/(?<![\w.:/-])(?:~|\$HOME)?\/[^\s"';|&)<>]+/g) ?? [];
  return [...command.filter(isAbsolute), ...mentionedPaths]
    .map((path) => path.replace(/^(?:~|\$HOME)/, () => home))
    .filter((path) => existsSync(path) && path !== home && !view.privateDirectories.includes(path))
    .filter((path) => view.hiddenPaths.includes(findDecidingPath(resolveRealPath(path), view)))
    .map((path) => `The sandbox hides ${path}, so reading it is denied. ${HOW_TO_ASK}`);
}

/** Appends each distinct message to the file that the hook reads, and passes it to `onDenial`. */
export function createDenialLog(runDirectory: string, onDenial: (message: string) => void) {
  const messages = new Set<string>();
  return (message: string | undefined): void => {
    if (!message || messages.has(message) || messages.size >= MAX_DENIAL_COUNT) return;
    messages.add(message);
    const line = markHiddenCharacters(message);
    appendFileSync(join(runDirectory, DENIALS_FILE_NAME), `${line}\n`);
    onDenial(line);
  };
}
