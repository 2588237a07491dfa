/** The resources and prompts of the servers behind the gate, and which server has each. */
import { UriTemplate } from '@modelcontextprotocol/server';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import type { JsonObject } from '../../shared/json.ts';
import { LIST_FEATURES, type ListName, type ReadFeature } from '../../shared/providers/mcp/capabilities.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Client } from '../client.ts';

export interface UpstreamItem {
  readonly server: string;
  readonly item: JsonObject;
}

function getScheme(uri: unknown): string {
  return String(uri).split(':', 1).join().toLowerCase();
}

function matchesTemplate(template: unknown, uri: string): boolean {
  try {
    return template === uri || new UriTemplate(String(template)).match(uri) !== null;
  } catch {
    return false;
  }
}

export class UpstreamItems {
  readonly #client: Client<MinimalAnswer>;
  /** The offered servers, as JSON, when a list was last fetched. Undefined until then. */
  #listedState: string | undefined;

  constructor(client: Client<MinimalAnswer>) {
    this.#client = client;
  }

  /** Leaves out a server that cannot be reached, and is empty while the app is closed. */
  async listItems(list: ListName, onError = (): void => {}): Promise<UpstreamItem[]> {
    const servers = await this.#client.mcpServers().catch(() => []);
    this.#listedState = JSON.stringify(servers);
    const lists = servers
      .filter(({ features }) => features.includes(LIST_FEATURES[list]))
      .map(async ({ name }) =>
        (await this.#client.mcpItems(name, list).catch(() => (onError(), []))).map((item) => ({
          server: name,
          item,
        })),
      );
    return (await Promise.all(lists)).flat();
  }

  /** Whether the lists have changed since they were last fetched or checked. */
  async checkForChanges(): Promise<boolean> {
    if (this.#listedState === undefined) return false;
    const previousState = this.#listedState;
    this.#listedState = await this.#client.mcpServers().then(JSON.stringify, () => previousState);
    return this.#listedState !== previousState;
  }

  async listServerNames(feature: ReadFeature): Promise<string[]> {
    const servers = await this.#client.mcpServers();
    return servers.filter(({ features }) => features.includes(feature)).map(({ name }) => name);
  }

  /**
   * URIs pass through unchanged, so that the links in results stay valid. The server is the one that lists `uri`, else
   * the one with a matching template, else the one that uses its scheme. A URI is never tried on several servers.
   */
  async findResourceServer(uri: string): Promise<string> {
    const names = await this.listServerNames('resources');
    const owners = names.length > 1 ? await this.#findOwners(uri) : names;
    if (owners.length === 1) return owners.join();
    throw new Refusal(
      'not_found',
      names.length === 0
        ? 'No MCP server has its resources switched on and granted to this agent.'
        : `${JSON.stringify(uri)} belongs to ${owners.join(' and ') || 'no known server'}. Choose one with its tool mcp_SERVER_resources_read.`,
    );
  }

  async #findOwners(uri: string): Promise<string[]> {
    let isComplete = true;
    const lists = (['resources', 'resourceTemplates'] as const).map((list) =>
      this.listItems(list, () => void (isComplete = false)),
    );
    const items = (await Promise.all(lists)).flat();
    const predicates: ((item: JsonObject) => boolean)[] = [
      (item) => item['uri'] === uri,
      (item) => 'uriTemplate' in item && matchesTemplate(item['uriTemplate'], uri),
      (item) => getScheme(item['uri'] ?? item['uriTemplate']) === getScheme(uri),
    ];
    // A URI that nobody lists may belong to the server that did not answer.
    const matches = predicates
      .slice(0, isComplete ? undefined : 1)
      .map((isMatch) => items.filter(({ item }) => isMatch(item)));
    return [...new Set(matches.find(({ length }) => length > 0)?.map(({ server }) => server))];
  }
}
