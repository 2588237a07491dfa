import type { Flag } from '../../../shared/actions/action.ts';
import type { Pinned } from '../../../shared/providers/github/payloads.ts';
import { formatPlural } from '../../../shared/text/format.ts';
import { hasHiddenCharacters } from '../../../shared/text/hidden.ts';

export interface NotedFile {
  readonly path: string;
  readonly notes: readonly Flag[];
}

/** One flag for each kind of note, however many files have it. The diff shows each file's own. */
export function aggregateFileFlags(files: readonly NotedFile[]): Flag[] {
  const groups = new Map<string, { flag: Flag; others: number }>();
  for (const { path, notes } of files) {
    for (const note of notes) {
      const group = groups.get(note.code + note.level);
      if (group) group.others += 1;
      else
        groups.set(note.code + note.level, {
          flag: { ...note, message: `${path}: ${note.message}.` },
          others: 0,
        });
    }
  }
  return [...groups.values()].map(({ flag, others }) =>
    others === 0
      ? flag
      : { ...flag, message: `${flag.message} Likewise in ${formatPlural(others, 'other file')}.` },
  );
}

/** Flags the named texts, such as `{'The branch name': branch}`, that hold hidden characters. */
export function getHiddenCharacterFlags(texts: Readonly<Record<string, string>>): Flag[] {
  return Object.entries(texts)
    .filter(([, text]) => hasHiddenCharacters(text))
    .map(([name]) => ({
      code: 'hidden_characters',
      level: 'danger',
      message: `${name} holds hidden or reordering characters.`,
    }));
}

export function createFlagIf(
  condition: boolean,
  code: string,
  level: Flag['level'],
  message: string,
): Flag[] {
  return condition ? [{ code, level, message }] : [];
}

export function formatBranchLabel({ default_branch }: Pinned, branch: string): string {
  return branch === default_branch ? `${branch} (default branch)` : branch;
}
