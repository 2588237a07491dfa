import { splitNames } from '../options.ts';
import type { PartBuilder } from '../part.ts';

/** Describes in `part` what its program would do. A wrapper replaces `part.argv` and returns `unwrapped`. */
export type ProgramHandler = (part: PartBuilder) => 'unwrapped' | void;

/** Each key is a list of names, separated by spaces. */
export type NameTable<Value> = Readonly<Record<string, Value>>;

export function indexByName<Value>(...tables: NameTable<Value>[]): ReadonlyMap<string, Value> {
  return new Map(
    tables
      .flatMap(Object.entries<Value>)
      .flatMap(([names, value]) => splitNames(names).map((name) => [name, value])),
  );
}

export function createNameSet(names: string): ReadonlySet<string> {
  return new Set(splitNames(names));
}
