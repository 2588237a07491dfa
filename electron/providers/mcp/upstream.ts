import { setTimeout as sleep } from 'node:timers/promises';
import type { Json, JsonObject } from '../../../shared/json.ts';
import { serialiseCanonicalJson } from '../../../shared/protocol/canonical.ts';
import { McpRefusal } from '../../../shared/providers/mcp/errors.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { SERVER_LIMITS, type Launch } from '../../../shared/providers/mcp/servers.ts';
import {
  findReadFeature,
  type ListName,
  type ReadFeature,
} from '../../../shared/providers/mcp/capabilities.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import type { Unconfirmed } from '../provider.ts';
import type { RequestInput } from './exchange.ts';
import { raceWithAbort } from './abort.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import type { Fetch, SignIn } from './oauth/sign-in.ts';
import { createRedactor, type Redact } from './secrets.ts';
import type { Session, Tool, ToolListing } from './session.ts';

const MAX_ERROR_CHARACTERS = 1500;
const MAX_WARNINGS = 20;
/** A server need not announce its changes, so a cached tool listing expires. */
const LISTING_TTL_MS = MINUTE_MS;

/** By name, each tool's definition as canonical JSON, and the order of its arguments. */
export type OfferedTools = ReadonlyMap<
  string,
  { readonly offered: string; readonly argument_order: readonly string[] }
>;

interface UpstreamOptions {
  readonly requestInput: RequestInput;
  readonly signIn?: SignIn;
  /** Used without a sign-in. */
  readonly fetch?: Fetch;
}

/** A server that is started at first use, and restarted after it disconnects. */
export class Upstream {
  readonly launch: Launch;
  readonly signIn: SignIn | undefined;
  /** What the last listing offered. */
  offered: readonly [tools: OfferedTools, features: readonly ReadFeature[]] = [new Map(), []];
  /** Why the last attempt to reach it failed. */
  lastErrorMessage: string | null = null;
  /** Names what the last listing offered and cannot be used. */
  warnings: readonly string[] = [];
  /** Called after every listing. */
  onOffered: () => void = () => {};
  /** Counts the announced changes of its resources and prompts. */
  revision = 0;

  readonly #name: string;
  readonly #fetch: Fetch;
  #redactor: { readonly tokens: readonly string[] | undefined; readonly redact: Redact } | undefined;
  readonly #requestInput: RequestInput;
  #session: Session | undefined;
  #listing: Promise<Session> | undefined;
  #listedAt = -Infinity;
  #invalidationCount = 0;
  readonly #closing = new AbortController();

  constructor(
    name: string,
    launch: Launch,
    { requestInput, signIn, fetch = fetchOutbound }: UpstreamOptions,
  ) {
    this.#requestInput = requestInput;
    this.#name = name;
    this.launch = launch;
    this.signIn = signIn;
    this.#fetch = signIn?.fetchWithToken ?? fetch;
  }

  redactSecrets<T extends Json>(value: T): T {
    const tokens = this.signIn?.secrets;
    if (!this.#redactor || this.#redactor.tokens !== tokens)
      this.#redactor = { tokens, redact: createRedactor(this.launch, tokens) };
    return this.#redactor.redact(value);
  }

  /** A session whose tools were listed within `maxAgeMs`, and not announced as changed since. Start-up continues after `timeoutMs` rejects. */
  async getSession(maxAgeMs = LISTING_TTL_MS, timeoutMs?: number): Promise<Session> {
    this.signIn?.checkNotExpired();
    if (this.#session && performance.now() - this.#listedAt < maxAgeMs) return this.#session;
    this.#listing ??= this.#refreshListing().finally(() => (this.#listing = undefined));
    return timeoutMs === undefined
      ? this.#listing
      : Promise.race([this.#listing, this.#rejectAfterTimeout(timeoutMs)]);
  }

  async listItems(name: ListName, timeoutMs: number): Promise<JsonObject[]> {
    const session = await this.getSession(LISTING_TTL_MS, timeoutMs);
    const items = await session.listItems(name).catch((error: unknown) => {
      this.invalidateListing();
      const message = this.sanitiseMessage(getErrorMessage(error));
      throw new McpRefusal(
        'server_unreachable',
        `The MCP server ${this.#name} did not list its ${name}. ${message}`,
      );
    });
    // A client would fetch an icon from its URL.
    return items.map(({ _meta, icons: _icons, ...item }) => this.redactSecrets(item));
  }

  /** Returns `failure` without secrets. The next use tests the connection first. */
  recordFailure(failure: Unconfirmed): Unconfirmed {
    this.invalidateListing();
    return { ...failure, message: this.sanitiseMessage(failure.message) };
  }

  /** Makes the next use list the tools first, which also tests the connection. */
  invalidateListing(): void {
    this.#invalidationCount += 1;
    this.#listedAt = -Infinity;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    // An aborted handshake stops its process before it rejects.
    await Promise.allSettled([this.#closeSession(), this.#listing, this.signIn?.waitUntilIdle()]);
  }

  /** Redacts before it truncates, so that no partial secret remains. */
  sanitiseMessage(message: string): string {
    return this.redactSecrets(message).slice(0, MAX_ERROR_CHARACTERS).toWellFormed();
  }

  async #rejectAfterTimeout(timeoutMs: number): Promise<never> {
    await sleep(timeoutMs, undefined, { ref: false });
    throw new McpRefusal(
      'server_starting',
      `The MCP server ${this.#name} is still starting, so nothing was sent. Try again in a minute.`,
    );
  }

  async #refreshListing(): Promise<Session> {
    try {
      const invalidationCount = this.#invalidationCount;
      const { session, listing } = await this.#connectAndList();
      if (this.#closing.signal.aborted) throw new Error('It has been removed.');
      this.offered = [this.#selectUsableTools(listing), listing.features];
      this.onOffered();
      if (invalidationCount === this.#invalidationCount) this.#listedAt = performance.now();
      this.lastErrorMessage = null;
      return session;
    } catch (error) {
      if (this.#closing.signal.aborted || !this.#session?.isBusy()) await this.#closeSession();
      this.signIn?.checkNotExpired();
      this.lastErrorMessage = this.sanitiseMessage(getErrorMessage(error));
      throw new McpRefusal(
        'server_unreachable',
        `The MCP server ${this.#name} cannot be used. ${this.lastErrorMessage}`,
      );
    }
  }

  /** Listing has no effect, so a connection that has gone stale is safe to replace here, unless it is busy. */
  async #connectAndList(): Promise<{ session: Session; listing: ToolListing }> {
    const existingSession = this.#session;
    const listing = await existingSession?.listTools().catch((error: unknown) => {
      if (existingSession.isBusy()) throw error;
    });
    if (existingSession && listing) return { session: existingSession, listing };
    await this.#closeSession();

    const { openSession } = await import('./session.ts');
    const session: Session = await openSession(
      this.launch,
      {
        onToolsChanged: () => {
          this.invalidateListing();
          // An error is stored in `lastErrorMessage`, and the next call retries the listing.
          this.getSession(0).catch(() => undefined);
        },
        onItemsChanged: () => (this.revision += 1),
        requestInput: (params, ...rest) => this.#requestInput(this.redactSecrets(params), ...rest),
        onClosed: () => {
          if (this.#session === session) this.#session = undefined;
        },
      },
      this.#closing.signal,
      this.#fetch,
    );
    this.#session = session;
    return { session, listing: await raceWithAbort(session.listTools(), this.#closing.signal) };
  }

  /** Omits each unusable tool, and names it in `warnings`. */
  #selectUsableTools(listing: ToolListing): OfferedTools {
    const offered = new Map<string, { offered: string; argument_order: string[] }>();
    const warnings = [...listing.warnings];
    for (const [name, tools] of Map.groupBy(listing.tools, (tool) => tool.name)) {
      try {
        const definitions = new Set(tools.map((tool) => this.#serialiseDefinition(tool)));
        const [definition = ''] = definitions;
        if (definitions.size > 1) throw new Error('The server lists different tools under that name.');
        if (findReadFeature(name)) throw new Error('Its name is that of a protocol method.');
        if (offered.size === SERVER_LIMITS.tools)
          throw new Error(`A server may have ${SERVER_LIMITS.tools} tools.`);
        const argument_order = this.redactSecrets(Object.keys(tools[0]?.inputSchema.properties ?? {}));
        offered.set(name, { offered: definition, argument_order });
      } catch (error) {
        warnings.push(`The tool ${name} is omitted. ${getErrorMessage(error)}`);
      }
    }
    const excessCount = warnings.splice(MAX_WARNINGS).length;
    if (excessCount > 0) warnings.push(`${excessCount} more tools are omitted.`);
    this.warnings = warnings.map((warning) => this.sanitiseMessage(warning));
    return offered;
  }

  #serialiseDefinition({ _meta, icons: _icons, ...tool }: Tool): string {
    // Calls need the exact name. A password inside it is a common word, which redaction would reveal.
    const definition = serialiseCanonicalJson({ ...this.redactSecrets(tool as JsonObject), name: tool.name });
    if (definition.length <= SERVER_LIMITS.definitionCharacters) return definition;
    throw new Error(`Its definition exceeds ${SERVER_LIMITS.definitionCharacters} characters.`);
  }

  async #closeSession(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.close();
  }
}
