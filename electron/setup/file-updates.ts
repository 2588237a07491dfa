/** Plans the edits that replace the entries of an earlier set-up, if there was one, with the current ones. */
import { isDeepStrictEqual } from 'node:util';
import type { ConfigFilePatch, Entry } from '../../client/programs/definition.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { PlannedFile } from '../../shared/setup/setup.ts';
import { ConfigFile, formatEntries, type Change } from './config-file.ts';
import { containsText, findEntryValue } from './format.ts';

/** The command, and the timeouts that must agree with its `--wait`. A repair replaces them even if they were edited. */
const MANAGED_FIELDS = new Set(['command', 'args', 'hooks', 'timeout', 'tool_timeout_sec']);
const TOOL_LIST = /^\w+(\|\w+)*$/;

export interface FileUpdate {
  /** Edited, and not yet saved. */
  readonly file: ConfigFile;
  /** Null for a file that only loses entries. */
  readonly change: Change | null;
  readonly preview: PlannedFile;
}

/** An entry that names `tokenFile` is ours even if no change records it, as after the workspace was recreated. */
export function planFileUpdates(
  patches: readonly ConfigFilePatch[],
  previousChanges: readonly Change[],
  tokenFile: string,
): FileUpdate[] {
  const paths = new Set([...patches, ...previousChanges].map(({ path }) => path));
  return [...paths].map((path) => {
    const file = new ConfigFile(path);
    const data = file.parseData();
    const entries = patches.find((patch) => patch.path === path)?.entries ?? [];
    const changes = previousChanges.filter((change) => change.path === path);
    const previousEntries = changes.flatMap(({ insertions }) => insertions.map(({ entry }) => entry));
    const unrecorded = entries.filter((entry) => {
      const value = findEntryValue(data, entry);
      return entry.marker
        ? value !== undefined && !entry.optional
        : [tokenFile, JSON.stringify(tokenFile)].some((text) => containsText(value, text));
    });
    for (const change of changes) file.revertChange(change);
    for (const entry of unrecorded) file.removeEntry(entry);

    const change = file.addEntries(entries, (entry) => {
      const previous = previousEntries.find((other) =>
        isDeepStrictEqual([other.path, other.optional], [entry.path, entry.optional]),
      );
      return previous ? mergeUserEdits(entry, previous.value, findEntryValue(data, previous)) : entry;
    });
    const addedEntries = change.insertions.map(({ entry }) => entry);
    const replaces = file.exists && previousEntries.length + unrecorded.length > 0;
    return {
      file,
      change: entries.length > 0 ? change : null,
      preview: { path, exists: file.exists, added: formatEntries(path, addedEntries), replaces },
    };
  });
}

/** Returns `entry` with the fields in which `current` differs from `recorded`, or `entry` itself if there are none. */
function mergeUserEdits(entry: Entry, recorded: Json, current: unknown): Entry {
  const { value } = entry;
  if (!isObject(value) || !isObject(recorded) || !isObject(current)) return entry;
  const edits = Object.entries(current)
    .filter(([key, field]) => !MANAGED_FIELDS.has(key) && !isDeepStrictEqual(field, recorded[key]))
    .map(([key, field]) => [
      key,
      key === 'matcher' ? mergeMatchers(field, recorded[key], value[key]) : field,
    ]);
  if (edits.length === 0) return entry;
  return { ...entry, value: { ...value, ...(Object.fromEntries(edits) as JsonObject) } };
}

/** Adds to the user's list of tool names those that are new since it was written. Any other pattern is kept. */
function mergeMatchers(edited: Json | undefined, recorded: unknown, expected: unknown): Json | undefined {
  if (typeof edited !== 'string' || !TOOL_LIST.test(edited)) return edited;
  const splitNames = (matcher: unknown): string[] => String(matcher).split('|');
  const newNames = splitNames(expected).filter((name) => !splitNames(recorded).includes(name));
  return [...new Set([...splitNames(edited), ...newNames])].join('|');
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
