import type { Capability } from '../capabilities/capability.ts';
import type { Channels } from '../ipc-channel.ts';
import type { ProviderDescriptor } from '../policy/descriptor.ts';

/** One MCP tool for several capabilities, which keeps the tool list short. */
export interface ToolGroup {
  readonly name: string;
  readonly title: string;
  /** A capability's id is this, followed by the tool's `operation` argument. */
  readonly prefix: string;
  /** All reads or all writes, since a client may run a read-only tool without asking. */
  readonly capabilities: readonly Capability[];
}

/** The part of a provider that the main process, the window and the clients share. */
export interface ProviderDefinition {
  /** Orders its capabilities and bounds in schemas and forms. */
  readonly order: number;
  readonly descriptor: ProviderDescriptor;
  readonly channels: Channels;
  /** The capabilities that the MCP bridge lists until the app has answered. */
  readonly defaultTools: readonly Capability[];
  readonly toolGroups?: readonly ToolGroup[];
  /** Replaces the default size limit of an input, by capability id. Null if the capability enforces its own. */
  readonly inputCharacterLimits?: Readonly<Record<string, number | null>>;
}

type ToIntersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (
  merged: infer Intersection,
) => void
  ? Intersection
  : never;

/** Returns the entries of `registry` by ascending `order`, which a module namespace does not preserve. */
export function listByOrder<Registry extends Record<keyof Registry, { readonly order: number }>>(
  registry: Registry,
): Registry[keyof Registry][] {
  return (Object.values(registry) as Registry[keyof Registry][]).toSorted((a, b) => a.order - b.order);
}

/** Merges `tables` and keeps the type of each key. Throws if two of them have the same key. */
export function mergeTables<Table extends object>(tables: readonly Table[]): ToIntersection<Table> {
  const entries = tables.flatMap((table) => Object.entries(table));
  const keys = entries.map(([key]) => key);
  const duplicate = keys.find((key, index) => keys.indexOf(key) !== index);
  if (duplicate !== undefined) throw new Error(`The key ${JSON.stringify(duplicate)} is declared twice`);
  return Object.fromEntries(entries) as ToIntersection<Table>;
}
