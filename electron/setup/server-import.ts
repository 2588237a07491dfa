/** Moves MCP servers from the configuration of connected programs into the app, and back. */
import type { JsonObject } from '../../shared/json.ts';
import type { Launch } from '../../shared/providers/mcp/servers.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import type { ImportCandidate, ImportResult, ImportSource } from '../../shared/setup/server-import.ts';
import { programSchema, type Program } from '../../shared/setup/setup.ts';
import type { Vault } from '../custody/vault.ts';
import type { ConnectOptions } from '../providers/mcp/connect.ts';
import type { McpServers } from '../providers/mcp/index.ts';
import { isRecord } from '../providers/mcp/records.ts';
import { describeLaunch } from '../providers/mcp/secrets.ts';
import { ConfigFile, isSameJson } from './config-file.ts';
import { containsText } from './format.ts';
import { SETUP_RECORD_KIND } from './record-kind.ts';
import { convertEntry } from './server-entries.ts';
import { setupRecordSchema } from './setup-record.ts';

const OWN_SERVER_KEY = /^countersign(?:-practice)?$/;
/** Leaves room for a suffix in a server's name. */
const MAX_STEM_LENGTH = 28;

interface ServerList {
  readonly file: string;
  /** The top-level key under which the program lists its servers. */
  readonly listKey: string;
}

export interface EntryReference {
  readonly program: Program;
  readonly key: string;
  readonly fingerprint: string;
}

function readEntries(file: ConfigFile, listKey: string): Map<string, unknown> {
  const data = file.parseData();
  const list = isRecord(data) ? data[listKey] : undefined;
  return new Map(Object.entries(isRecord(list) ? list : {}));
}

function isOwnEntry(key: string, entry: unknown): boolean {
  return (
    OWN_SERVER_KEY.test(key) || ['countersign', '--token-file'].every((text) => containsText(entry, text))
  );
}

export class ServerImport {
  readonly #vault: Vault;
  readonly #mcp: McpServers;

  constructor(vault: Vault, mcp: McpServers) {
    this.#vault = vault;
    this.#mcp = mcp;
  }

  listSources(): ImportSource[] {
    return programSchema.options.flatMap((program): ImportSource | [] => {
      const list = this.#findServerList(program);
      if (!list) return [];
      const { file, listKey } = list;
      try {
        const candidates = [...readEntries(new ConfigFile(file), listKey)]
          .filter(([key, entry]) => !isOwnEntry(key, entry))
          .map(([key, entry]) => this.#describeEntry(key, entry));
        return { program, file, error: null, candidates };
      } catch (error) {
        return { program, file, error: getErrorMessage(error), candidates: [] };
      }
    });
  }

  /** Each entry is moved whole or not at all, and a failure does not stop the others. */
  async importServers(
    references: readonly EntryReference[],
    approval: 'off' | 'ask',
    options: ConnectOptions = {},
  ): Promise<ImportResult[]> {
    const results: ImportResult[] = [];
    for (const reference of references) {
      options.signal?.throwIfAborted();
      const error = await this.#importServer(reference, approval, options).then(() => null, getErrorMessage);
      results.push({ key: reference.key, error });
    }
    return results;
  }

  /** In reverse order of import, so that a file that nobody else has edited comes back byte for byte. */
  async undoImport(names: readonly string[]): Promise<void> {
    const origins = names
      .flatMap((name) => this.#mcp.listOrigins(name).map((origin) => ({ name, origin })))
      .toSorted((a, b) => b.origin.sequence - a.origin.sequence);
    for (const { name, origin } of origins) {
      const file = new ConfigFile(origin.file);
      file.restoreValue({ path: origin.path, value: origin.entry }, origin.patch);
      file.saveFile();
      const remaining = this.#mcp.listOrigins(name).filter(({ sequence }) => sequence !== origin.sequence);
      // A server that was added or changed by hand has settings that the file lacks.
      const isUnchanged = origin.credential_id === this.#mcp.getStoredLaunch(name)?.credential_id;
      if (remaining.length === 0 && isUnchanged) await this.#mcp.remove(name);
      else this.#mcp.saveOrigins(name, remaining);
    }
  }

  /** The file changes last, once the app has stored both the server and the entry's text. */
  async #importServer(
    reference: EntryReference,
    approval: 'off' | 'ask',
    options: ConnectOptions,
  ): Promise<void> {
    const { program, key } = reference;
    const { name: stem, launch, isToolIncluded } = convertEntry(key, this.#requireEntry(reference).entry);
    const name = this.#selectName(stem, launch);
    const isNew = !this.#mcp.getStoredLaunch(name);
    if (isNew) await this.#mcp.add(name, launch, options.signal, options.openBrowser);
    const earlierOrigins = [...this.#mcp.listOrigins(name)];
    try {
      const servers = this.#mcp.listServers();
      if (isNew && approval === 'ask') {
        const tools =
          servers.find((server) => server.name === name)?.tools.filter((tool) => isToolIncluded(tool.name)) ??
          [];
        this.#mcp.setTools(
          name,
          tools.map(({ name: tool, offered }) => ({ tool, offered, choice: { approval, read_only: false } })),
        );
      }
      // The program may have rewritten its file while the server started.
      const { file, path, entry } = this.#requireEntry(reference);
      const sequences = servers.flatMap((server) =>
        this.#mcp.listOrigins(server.name).map(({ sequence }) => sequence),
      );
      this.#mcp.saveOrigins(name, [
        ...earlierOrigins,
        {
          program,
          file: file.path,
          path,
          entry: JSON.parse(JSON.stringify(entry)) as JsonObject,
          patch: file.extractValue(path),
          credential_id: isNew ? this.#mcp.getStoredLaunch(name)?.credential_id : undefined,
          sequence: Math.max(0, ...sequences) + 1,
        },
      ]);
      file.saveFile();
    } catch (error) {
      if (isNew) await this.#mcp.remove(name);
      else this.#mcp.saveOrigins(name, earlierOrigins);
      throw error;
    }
  }

  #requireEntry({ program, key, fingerprint }: EntryReference): {
    file: ConfigFile;
    path: string[];
    entry: unknown;
  } {
    const list = this.#findServerList(program);
    if (!list) throw new Refusal('not_found', `${program} is not set up.`);
    const file = new ConfigFile(list.file);
    const entry = readEntries(file, list.listKey).get(key);
    if (entry === undefined || isOwnEntry(key, entry) || this.#computeFingerprint(entry) !== fingerprint)
      throw new Refusal('config_unusable', `Its entry in ${list.file} has changed. Look at it again.`);
    return { file, path: [list.listKey, key], entry };
  }

  #describeEntry(key: string, entry: unknown): ImportCandidate {
    try {
      const { name, launch } = convertEntry(key, entry);
      return {
        key,
        name: this.#selectName(name, launch),
        where: describeLaunch(launch),
        secret_names: launch.settings.filter(({ secret }) => secret).map((setting) => setting.name),
        fingerprint: this.#computeFingerprint(entry),
        obstacle: null,
      };
    } catch (error) {
      return {
        key,
        name: key,
        where: '',
        secret_names: [],
        fingerprint: '',
        obstacle: getErrorMessage(error),
      };
    }
  }

  /** Keyed, since a plain digest would let a short secret be guessed. */
  #computeFingerprint(entry: unknown): string {
    return this.#vault.db.cipher.computeBlindIndex('server entry', JSON.stringify(entry)).toString('hex');
  }

  /** A server that the app already starts in the same way is shared. Another one of the same name gets a suffix. */
  #selectName(stem: string, launch: Launch): string {
    const takenNames = new Set(this.#mcp.listServers().map(({ name }) => name));
    for (let count = 1; ; count += 1) {
      const name = count === 1 ? stem : `${stem.slice(0, MAX_STEM_LENGTH)}-${count}`;
      if (!takenNames.has(name) || isSameJson(this.#mcp.getStoredLaunch(name)?.secret, launch)) return name;
    }
  }

  /** The list into which set-up wrote the app's own server. */
  #findServerList(program: Program): ServerList | undefined {
    const changes =
      this.#vault.openRecordSet(SETUP_RECORD_KIND, setupRecordSchema).get(program)?.changes ?? [];
    const lists = changes.flatMap(({ path: file, insertions }) =>
      insertions.flatMap(
        ({
          entry: {
            path: [listKey, key = ''],
          },
        }) => (listKey && OWN_SERVER_KEY.test(key) ? { file, listKey } : []),
      ),
    );
    return lists.at(-1);
  }
}
