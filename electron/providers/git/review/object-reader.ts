import { READ_OBJECTS } from '../commands.ts';
import { parseObjectHeader, type ObjectHeader } from '../object-header.ts';
import { GitOutput, type SpawnGit } from './git-output.ts';

type ObjectInfo = Omit<ObjectHeader, 'oid'>;

/** Reads raw objects, which no attribute, filter or text conversion affects. One call may run at a time. */
export class ObjectReader {
  readonly #output: GitOutput;
  readonly #infoByOid = new Map<string, ObjectInfo>();
  #preloadedBlobs: ReadonlyMap<string, Buffer> = new Map();

  constructor(spawnGit: SpawnGit) {
    this.#output = new GitOutput(spawnGit, READ_OBJECTS);
  }

  /** Answers for `blobs` from memory. They must come from git, and no requested object may be unread. */
  usePreloadedBlobs(blobs: ReadonlyMap<string, Buffer>): void {
    this.#preloadedBlobs = blobs;
    for (const [oid, { length }] of blobs) this.#infoByOid.set(oid, { type: 'blob', size: length });
  }

  /** Makes `getInfo` answer for `oids`. Throws if one is missing. */
  async loadInfo(oids: Iterable<string>): Promise<void> {
    const unknownOids = [...new Set(oids)].filter((oid) => !this.#infoByOid.has(oid));
    this.#sendCommands('info', unknownOids);
    for (const oid of unknownOids) this.#infoByOid.set(oid, await this.#readHeader(oid));
  }

  getInfo(oid: string): ObjectInfo {
    const info = this.#infoByOid.get(oid);
    if (!info) throw new Error(`loadInfo was not called for the object ${oid}`);
    return info;
  }

  /** Queues `oids`, which `readObject` must then read in the same order, before the next `loadInfo`. */
  requestObjects(oids: readonly string[]): void {
    this.#sendCommands(
      'contents',
      oids.filter((oid) => !this.#preloadedBlobs.has(oid)),
    );
  }

  async readObject(oid: string): Promise<Buffer> {
    const preloaded = this.#preloadedBlobs.get(oid);
    if (preloaded) return preloaded;
    const { size } = await this.#readHeader(oid);
    // A line feed follows the content.
    return (await this.#output.readBytes(size + 1)).subarray(0, size);
  }

  close(): void {
    this.#output.close();
  }

  async #readHeader(expectedOid: string): Promise<ObjectHeader> {
    const line = await this.#output.readToken('\n');
    const header = parseObjectHeader(line ?? '');
    if (header?.oid === expectedOid) return header;
    throw new Error(`git cannot read the object ${expectedOid}: ${line ?? 'no output'}`);
  }

  #sendCommands(command: 'info' | 'contents', oids: readonly string[]): void {
    if (oids.length > 0) this.#output.writeLines([...oids.map((oid) => `${command} ${oid}`), 'flush']);
  }
}
