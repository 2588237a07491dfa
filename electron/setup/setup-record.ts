/** What the workspace stores of one program's set-up, and how it is compared with the present. */
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import type { CommandLine, ConfigFilePatch, Entry } from '../../client/programs/definition.ts';
import type { Json } from '../../shared/json.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import type { Program } from '../../shared/setup/setup.ts';
import { readConfigData, type Change } from './config-file.ts';
import { hasEntry } from './format.ts';

/** Older records lack the optional fields, which the functions below derive from `changes`. */
export type SetupRecord = {
  readonly agent_id: string;
  readonly changes: readonly Change[];
  readonly cli?: CommandLine;
  readonly hook?: boolean;
  /** The value of the program's directory variable at set-up. An app started from the Dock does not inherit it. */
  readonly directory?: string;
  /** The program's version when the entries were written, where they depend on it. */
  readonly program_version?: string;
};

const entrySchema = z.object({
  path: z.array(z.string()),
  value: z.custom<Json>(),
  marker: z.string().optional(),
  optional: z.literal(true).optional(),
  append: z.literal(true).optional(),
});

export const setupRecordSchema: z.ZodType<SetupRecord> = z.object({
  agent_id: z.string(),
  changes: z.array(
    z.object({
      path: z.string(),
      existed: z.boolean(),
      blank: z.boolean(),
      insertions: z.array(z.object({ entry: entrySchema, added: z.string() })),
      preexisting: z.array(entrySchema).optional(),
    }),
  ),
  cli: z.object({ command: z.string(), args: z.array(z.string()) }).optional(),
  hook: z.boolean().optional(),
  directory: z.string().optional(),
  program_version: z.string().optional(),
});

export function hasHook({ hook, changes }: SetupRecord): boolean {
  return (
    hook ??
    changes.some(({ insertions }) => insertions.some(({ entry }) => entry.path.includes('PreToolUse')))
  );
}

export function getRecordedDirectory(program: Program, record: SetupRecord, home: string): string {
  const path = record.changes[0]?.path;
  if (record.directory !== undefined || !path) return record.directory ?? '';
  const directory = dirname(path);
  const isInDirectory = program === 'codex' || (program === 'claude-code' && directory !== home);
  return isInDirectory && existsSync(directory) ? directory : '';
}

/** Whether the runtime or the script that the configuration starts no longer exists. */
export function isCommandMissing({ cli, changes }: SetupRecord): boolean {
  const recorded = cli ?? (changes[0]?.insertions[0]?.entry.value as CommandLine | undefined);
  return recorded !== undefined && ![recorded.command, ...recorded.args.slice(0, 1)].every(existsSync);
}

/** Whether `patches` holds other entries than were recorded. The user's edits to a file do not count. */
export function isOutdated({ changes }: SetupRecord, patches: readonly ConfigFilePatch[]): boolean {
  const serialisePatches = (list: readonly ConfigFilePatch[]): string =>
    list
      .flatMap(({ path, entries }) =>
        entries.map((entry) => serialiseCanonicalJson([path, entry.path, entry.value])),
      )
      .toSorted()
      .join();
  const recorded = changes.map((change) => ({ path: change.path, entries: listEntries(change) }));
  return serialisePatches(recorded) !== serialisePatches(patches);
}

/** Reads and parses every file that has a required entry. */
export function isEntryMissing({ changes }: SetupRecord): boolean {
  return changes.some((change) => {
    const required = listEntries(change).filter(({ optional }) => !optional);
    const data = required.length > 0 ? readConfigData(change.path) : undefined;
    return required.some((entry) => !hasEntry(data, entry));
  });
}

function listEntries({ insertions, preexisting = [] }: Change): Entry[] {
  return [...insertions.map(({ entry }) => entry), ...preexisting];
}
