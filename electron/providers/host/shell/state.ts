import { UNKNOWN_TEXT } from './expand.ts';
import type { FileSet } from './part.ts';
import { UnresolvedError } from './syntax.ts';

export interface ShellState {
  /** Every directory that the shell could be in, since a `cd` can fail or be skipped. Never empty. */
  readonly directories: readonly string[];
  readonly variables: ReadonlyMap<string, string>;
}

/** The state after a command for each exit status. It is absent if the command cannot end that way. */
export interface Outcome {
  readonly success?: ShellState | undefined;
  readonly failure?: ShellState | undefined;
  readonly output?: string | FileSet | undefined;
}

const MAX_DIRECTORY_COUNT = 16;

/** A state that covers all of `candidates`. */
export function mergeStates(...candidates: (ShellState | undefined)[]): ShellState | undefined {
  const states = [...new Set(candidates)].filter((state) => state !== undefined);
  if (states.length <= 1) return states[0];
  const directories = [...new Set(states.flatMap((state) => state.directories))];
  if (directories.length > MAX_DIRECTORY_COUNT)
    throw new UnresolvedError(`it could be in more than ${MAX_DIRECTORY_COUNT} working directories`);
  const variables = new Map<string, string>();
  for (const [name, value] of states.flatMap((state) => [...state.variables]))
    variables.set(name, states.every((state) => state.variables.get(name) === value) ? value : UNKNOWN_TEXT);
  return { directories, variables };
}

/** `merged` is the result of merging `previous` with other states. */
export function isSameState(merged: ShellState, previous: ShellState): boolean {
  return (
    merged.directories.length === previous.directories.length &&
    [...merged.variables].every(([name, value]) => previous.variables.get(name) === value)
  );
}
