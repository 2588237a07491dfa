import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface StoredMessage {
  readonly uid: number;
  readonly received: Date;
  readonly source: Buffer;
}

/** A directory of messages named by number: `000001.eml`. */
export interface Folder {
  readonly path: string;
  listUids(): number[];
  getNextUid(): number;
  readMessage(uid: number): StoredMessage;
  /** Writes atomically, so a directory watcher never reads a partial message. */
  add(source: Uint8Array | string): number;
}

export function openFolder(parent: string, name: string): Folder {
  const path = join(parent, name);
  mkdirSync(path, { recursive: true });
  const getMessagePath = (uid: number): string => join(path, `${String(uid).padStart(6, '0')}.eml`);
  const listUids = (): number[] =>
    readdirSync(path)
      .filter((file) => /^\d{6}\.eml$/.test(file))
      .map((file) => Number.parseInt(file, 10))
      .toSorted((a, b) => a - b);
  const getNextUid = (): number => (listUids().at(-1) ?? 0) + 1;

  return {
    path,
    listUids,
    getNextUid,
    readMessage: (uid) => ({
      uid,
      received: statSync(getMessagePath(uid)).mtime,
      source: readFileSync(getMessagePath(uid)),
    }),
    add(source) {
      const uid = getNextUid();
      const temporaryPath = join(parent, `${randomUUID()}.part`);
      writeFileSync(temporaryPath, source, { flush: true });
      renameSync(temporaryPath, getMessagePath(uid));
      return uid;
    },
  };
}
