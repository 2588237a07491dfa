/** What set-up must know of one agent program. The formats of its hook events are in `client/hook`. */
import type { Json } from '../../shared/json.ts';

export interface Machine {
  readonly home: string;
  readonly platform: NodeJS.Platform;
  readonly env: NodeJS.ProcessEnv;
}

export type CommandLine = { readonly command: string; readonly args: readonly string[] };

/** One value of ours in a program's configuration. Entries are stored, so a new field must be optional. */
export type Entry = {
  readonly path: readonly string[];
  readonly value: Json;
  /** Set when `path` leads to a list. Our item is the string that equals it, or the object that contains it. */
  readonly marker?: string;
  /** The user may have written this entry, or may delete it. An existing one is neither replaced nor removed. */
  readonly optional?: true;
  /** Inserts it as the last member, for an object whose order has a meaning. */
  readonly append?: true;
};

export interface ConfigFilePatch {
  readonly path: string;
  readonly entries: readonly Entry[];
}

export interface ProgramContext extends Machine {
  /** The MCP server's name in the program's configuration. */
  readonly serverName: string;
  readonly mcp: CommandLine;
  /** Null unless the user asked for the hook. */
  readonly hook: CommandLine | null;
  readonly tokenFile: string;
  /** A value that a model cannot guess, with which the hook can mark the calls that it allowed. */
  readonly approvalMark: string;
  /** What `findVersion` returned when the configuration was written. */
  readonly programVersion?: string;
  /** Returns a top-level value of a configuration file, or undefined if the file is missing or invalid. */
  readSetting(path: string, key: string): unknown;
}

export interface ProgramConfig {
  readonly patches: readonly ConfigFilePatch[];
  /** What the user should know about this configuration. */
  readonly note: string;
  /** Shown if the user asks for the hook. */
  readonly hookLimits?: readonly string[];
}

export interface ProgramDefinition {
  /** The environment variable that moves the program's configuration directory. */
  readonly directoryVariable?: string;
  /** The installed version, if the program's files give it. It is read at set-up and repair, not at each launch. */
  findVersion?(context: ProgramContext): string | undefined;
  createConfig(context: ProgramContext): ProgramConfig;
}

/** Written where a program has a setting for the timeout of a tool call. */
export const TOOL_TIMEOUT_SECONDS = 3600;
export const TOOL_TIMEOUT_MS = TOOL_TIMEOUT_SECONDS * 1000;
const TIMEOUT_MARGIN_SECONDS = 30;

/** Makes the MCP server wait for a decision until just before `TOOL_TIMEOUT_SECONDS`. */
export function addLongWait({ command, args }: CommandLine): CommandLine {
  return { command, args: [...args, '--wait', String(TOOL_TIMEOUT_SECONDS - TIMEOUT_MARGIN_SECONDS)] };
}

/** An entry that adds the string `rule` to the list at `path`. */
export function createRuleEntry(path: readonly string[], rule: string): Entry {
  return { path, value: rule, marker: rule, optional: true };
}

export const OWNED_FILE_KEY = 'content';

/** Writes a whole file. `path` must be in a directory named `plugins` or `policies`. */
export function createOwnedFilePatch(path: string, text: string): ConfigFilePatch {
  return { path, entries: [{ path: [OWNED_FILE_KEY], value: text }] };
}

/** The note for a program whose allow entry is written. `entryName` names it as the user sees it in the file. */
export function describeAllowEntry(entryName: string): string {
  return `${entryName} lets it call Countersign’s tools without a prompt of its own, so that you are asked once, here.`;
}
