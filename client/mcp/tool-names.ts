import { hash } from 'node:crypto';

/** Claude's API limits a tool's name to this, including the prefix `mcp__SERVER__` that Claude Code adds. */
const MAX_QUALIFIED_NAME_LENGTH = 64;
const DIGEST_LENGTH = 6;

export function getMaxNameLength(isPractice: boolean): number {
  return MAX_QUALIFIED_NAME_LENGTH - `mcp__${isPractice ? 'countersign-practice' : 'countersign'}__`.length;
}

function toSnakeCase(id: string): string {
  return id
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]/g, '_')
    .toLowerCase();
}

/**
 * Maps each capability id to a distinct tool name: the id in snake_case. The name ends in a digest of the id if it
 * would exceed `maxLength`, be shared with another id, or have lost characters outside ASCII.
 */
export function createToolNames(ids: readonly string[], maxLength: number): Map<string, string> {
  const idsByPlainName = Map.groupBy(ids, toSnakeCase);
  const usedNames = new Set(idsByPlainName.keys());
  const names = new Map<string, string>();
  for (const id of ids.toSorted()) {
    const plainName = toSnakeCase(id);
    const isAscii = !/\P{ASCII}/u.test(id);
    if (isAscii && plainName.length <= maxLength && idsByPlainName.get(plainName)?.length === 1) {
      names.set(id, plainName);
      continue;
    }
    const stem = isAscii ? plainName : plainName.replace(/_+/g, '_').replace(/_$/, '');
    let name: string;
    let digest = id;
    do {
      digest = hash('sha256', digest);
      name = `${stem.slice(0, maxLength - DIGEST_LENGTH - 1)}_${digest.slice(0, DIGEST_LENGTH)}`;
    } while (usedNames.has(name));
    usedNames.add(name);
    names.set(id, name);
  }
  return names;
}
