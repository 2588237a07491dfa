/** The storage interfaces that the workspace injects, so that providers do not depend on the store. */
import type { z } from 'zod';
import type { ActionUpdate } from '../../shared/actions/proposal.ts';
import type { Json } from '../../shared/json.ts';
import type { AccountStore } from '../accounts/account-store.ts';
import type { Connection } from '../accounts/connection.ts';

export type { Connection };

/** Values that confer authority: signed when written, checked when loaded, each change a custody event. */
export interface RecordSet<T extends Json> {
  get(id: string): T | undefined;
  /** In the order in which they were first written. */
  all(): T[];
  /** Joins the transaction under way, if there is one. */
  put(id: string, value: T): void;
  delete(id: string): void;
}

/** Key-value state that persists between actions. Not signed, so nothing in it may confer authority. */
export interface Notes<T extends Json> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  /** Most recently set first. It reads lazily, so a note that is set meanwhile may be left out. */
  entries(limit: number): IteratorObject<[key: string, value: T]>;
}

/** Each `schema` declares the structure that every release stored, without the limits of an input schema. */
export interface Ports {
  /** For a provider whose descriptor declares a `connection`. The gate selects the account of each action. */
  readonly accounts: AccountStore;
  openRecords<T extends Json>(kind: string, schema: z.ZodType<T>): RecordSet<T>;
  openConnection<Secret extends Json>(name: string, schema: z.ZodType<Secret>): Connection<Secret>;
  openNotes<T extends Json>(topic: string, schema: z.ZodType<T>): Notes<T>;
  /** Passes `update` to the agent that waits for the action `id`, which is under way. */
  readonly reportUpdate: (id: string, update: ActionUpdate) => void;
  /** Raises a desktop notification about the action `id`. */
  readonly requestAttention: (id: string, title: string) => void;
  /** Makes the window read again, after a change that is not stored. */
  readonly notifyChanged: () => void;
  /** Milliseconds since the epoch. */
  readonly now: () => number;
  /** For recognising paths inside the workspace. A provider does not open it. */
  readonly workspaceDirectory: string;
}
