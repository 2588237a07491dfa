/** MCP servers behind the gate. A server's tools are a signed record; how to start it is an encrypted connection. */
import { isDeepStrictEqual } from 'node:util';
import { McpRefusal } from '../../../shared/providers/mcp/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import { SERVER_START_SECONDS } from '../../../shared/timeouts.ts';
import type { JsonObject } from '../../../shared/json.ts';
import {
  READ_FEATURES,
  type ListName,
  type McpPayload,
  type OfferedServer,
  type ReadFeature,
} from '../../../shared/providers/mcp/capabilities.ts';
import {
  DEFAULT_FEATURES,
  type ArgumentDescription,
  type SignInStatus,
  type Launch,
  type Server,
  type ServerFeatures,
  type ServerTool,
  type ToolChoice,
  type ToolUpdate,
} from '../../../shared/providers/mcp/servers.ts';
import type { ConnectionState } from '../../accounts/connection.ts';
import type { Connection, Ports, RecordSet } from '../ports.ts';
import type { Effect, Provider, ProviderSource } from '../provider.ts';
import { raceWithAbort } from './abort.ts';
import type { ActiveCall } from './active-call.ts';
import { connectUpstream, type ConnectOptions } from './connect.ts';
import type { RequestInput } from './exchange.ts';
import { SignIn } from './oauth/sign-in.ts';
import { storedGrantSchema, type StoredGrant } from './oauth/stored-grant.ts';
import { InputBroker } from './input-broker.ts';
import { createReadProvider } from './read-providers.ts';
import { maskLaunch, restoreSecrets } from './masked-launch.ts';
import { describeLaunch } from './secrets.ts';
import { applyToolUpdates, describeArguments, mergeOfferedTools } from './tool-list.ts';
import { createToolProvider } from './tool-provider.ts';
import { Upstream } from './upstream.ts';
import {
  storedLaunchSchema,
  storedOriginsSchema,
  storedServerSchema,
  type ServerOrigin,
} from './stored-schemas.ts';

type ServerRecord = {
  readonly name: string;
  readonly tools: readonly ServerTool[];
  readonly features?: ServerFeatures;
  readonly offered_features?: readonly ReadFeature[];
};

export function createMcpServers(ports: Ports): McpServers {
  return new McpServers(ports);
}

export class McpServers implements ProviderSource {
  readonly inputBroker: InputBroker;
  readonly #ports: Ports;
  readonly #records: RecordSet<ServerRecord>;
  readonly #upstreams = new Map<string, Upstream>();
  readonly #activeCalls = new Map<string, AbortController>();
  #providers: readonly Provider[] | undefined;

  constructor(ports: Ports) {
    this.#ports = ports;
    this.inputBroker = new InputBroker(ports);
    this.#records = ports.openRecords('mcp-server', storedServerSchema);
    for (const { name } of this.#records.all()) this.#removeSecretsFromAccount(name);
  }

  listProviders(): readonly Provider[] {
    return (this.#providers ??= this.#records.all().flatMap((record) => this.#createProviders(record)));
  }

  listServers(): Server[] {
    return this.#records.all().map(({ name, tools, features = DEFAULT_FEATURES, offered_features = [] }) => ({
      name,
      features,
      offered_features,
      imported_from: this.listOrigins(name).map(({ program }) => program),
      where: this.#getConnection(name).get()?.account ?? '',
      fault: this.#upstreams.get(name)?.lastErrorMessage ?? null,
      warnings: this.#upstreams.get(name)?.warnings ?? [],
      tools,
    }));
  }

  /** The servers that have resources, prompts or completions switched on. */
  listOfferedServers(): OfferedServer[] {
    return this.#records.all().flatMap(({ name, features = DEFAULT_FEATURES }) => {
      const enabled = READ_FEATURES.filter((feature) => features[feature] !== 'off');
      const revision = this.#upstreams.get(name)?.revision ?? 0;
      return enabled.length > 0 ? { name, features: enabled, revision } : [];
    });
  }

  listItems(server: string, list: ListName): Promise<JsonObject[]> {
    return this.#getUpstream(server).listItems(list, SERVER_START_SECONDS * SECOND_MS);
  }

  /** How the server is started, with its secrets masked. Null if that is not stored. */
  getMaskedLaunch(name: string): Launch | null {
    const launch = this.#getConnection(this.#requireServer(name).name).get()?.secret;
    return launch ? maskLaunch(launch) : null;
  }

  /** Does nothing if the call has already ended. */
  stopWaiting(executionId: string): void {
    const reason = new McpRefusal('stopped_waiting', 'The principal stopped waiting for the server.');
    this.#activeCalls.get(executionId)?.abort(reason);
  }

  async add(
    name: string,
    launch: Launch,
    signal?: AbortSignal,
    openBrowser?: ConnectOptions['openBrowser'],
  ): Promise<void> {
    await this.#connectServer(name, launch, { signal, openBrowser }, () => {
      if (this.#records.get(name))
        throw new Refusal('name_taken', `There is already a server named ${name}. Choose another name.`);
    });
  }

  /** A masked value in `launch` keeps its stored secret. */
  async changeServer(
    name: string,
    launch: Launch,
    signal?: AbortSignal,
    openBrowser?: ConnectOptions['openBrowser'],
  ): Promise<void> {
    const restored = restoreSecrets(
      launch,
      this.#getConnection(this.#requireServer(name).name).get()?.secret,
    );
    await this.#connectServer(name, restored, { signal, openBrowser }, () => this.#requireServer(name));
  }

  /** The new sign-in may be somebody else's, so it is a change of credential. */
  async signInAgain(
    name: string,
    signal: AbortSignal | undefined,
    openBrowser: ConnectOptions['openBrowser'],
  ): Promise<void> {
    const { launch } = this.#getUpstream(this.#requireServer(name).name);
    await this.#connectServer(name, launch, { signal, openBrowser, isRenewal: true }, () =>
      this.#requireServer(name),
    );
  }

  getSignInStatus(name: string): SignInStatus | null {
    return this.#findUpstream(name)?.signIn?.status ?? null;
  }

  describeArguments({ server, tool: toolName, definition }: McpPayload): ArgumentDescription[] {
    const tool = this.#records.get(server)?.tools.find(({ name }) => name === toolName);
    return tool?.reviewed && digestBytes(tool.reviewed) === definition
      ? describeArguments(tool.reviewed, tool.argument_order)
      : [];
  }

  /** With its secrets, for the main process only. */
  getStoredLaunch(name: string): ConnectionState<Launch> | undefined {
    return this.#records.get(name) && this.#getConnection(name).get();
  }

  listOrigins(name: string): readonly ServerOrigin[] {
    return this.#getOriginsConnection(name).get()?.secret ?? [];
  }

  saveOrigins(name: string, origins: ServerOrigin[]): void {
    if (origins.length > 0) this.#getOriginsConnection(name).save(name, origins);
    else if (this.listOrigins(name).length > 0) this.#getOriginsConnection(name).remove();
  }

  async refreshServer(name: string, signal?: AbortSignal): Promise<void> {
    await raceWithAbort(this.#getUpstream(this.#requireServer(name).name).getSession(0), signal);
  }

  setTool(server: string, tool: string, choice: ToolChoice, displayedDefinition: string | null): void {
    this.setTools(server, [{ tool, choice, offered: displayedDefinition }]);
  }

  setTools(server: string, updates: readonly ToolUpdate[]): void {
    const record = this.#requireServer(server);
    this.#saveRecord({ ...record, tools: applyToolUpdates(record.tools, updates) });
  }

  setFeatures(server: string, changes: Partial<ServerFeatures>): void {
    const record = this.#requireServer(server);
    this.#saveRecord({ ...record, features: { ...DEFAULT_FEATURES, ...record.features, ...changes } });
  }

  async remove(name: string): Promise<void> {
    const upstream = this.#upstreams.get(name);
    this.#records.delete(this.#requireServer(name).name);
    this.#providers = undefined;
    this.#upstreams.delete(name);
    this.#getConnection(name).remove();
    this.#saveSignIn(name, undefined);
    this.saveOrigins(name, []);
    await upstream?.close();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#upstreams.values()].map((upstream) => upstream.close()));
  }

  /** Nothing is saved, and an earlier connection stays as it is, until the server has listed its tools. `checkName` runs before and after that wait. */
  async #connectServer(
    name: string,
    launch: Launch,
    options: ConnectOptions & { readonly isRenewal?: boolean },
    checkName: () => unknown,
  ): Promise<void> {
    checkName();
    const upstream = await connectUpstream({
      ...options,
      name,
      launch,
      previous: this.#records.get(name) && this.#findUpstream(name),
      requestInput: this.#bindRequestInput(name),
      now: this.#ports.now,
    });
    const previousUpstream = this.#upstreams.get(name);
    try {
      checkName();
      if (!upstream.signIn || upstream.signIn !== previousUpstream?.signIn)
        this.#saveSignIn(name, upstream.signIn);
      this.#getConnection(name).save(describeLaunch(launch), launch);
    } catch (error) {
      void upstream.close();
      throw error;
    }
    this.#registerUpstream(name, upstream).onOffered();
    await previousUpstream?.close();
  }

  #saveSignIn(name: string, signIn: SignIn | undefined): void {
    const connection = this.#getGrantConnection(name);
    if (signIn) connection.save(new URL(signIn.grant.authorization_server_url).origin, signIn.grant);
    else if (connection.get()) connection.remove();
  }

  #bindRequestInput(name: string): RequestInput {
    return (...request) => {
      const { input } = this.#records.get(name)?.features ?? DEFAULT_FEATURES;
      return this.inputBroker.requestInput(name, input, ...request);
    };
  }

  #registerUpstream(name: string, upstream: Upstream): Upstream {
    const { signIn } = upstream;
    upstream.onOffered = () => this.#recordListing(name, upstream.offered);
    if (signIn)
      signIn.saveGrant = (grant) => {
        // A refresh that ends after a new sign-in must not overwrite it.
        if (this.#upstreams.get(name)?.signIn === signIn) this.#getGrantConnection(name).refresh(grant);
        if (signIn.status !== 'active') this.#ports.notifyChanged();
      };
    this.#upstreams.set(name, upstream);
    this.#providers = undefined;
    return upstream;
  }

  /** It does not start the server. Undefined if how to start it is not stored. */
  #findUpstream(name: string): Upstream | undefined {
    const running = this.#upstreams.get(name);
    const launch = running ? undefined : this.#getConnection(name).get()?.secret;
    if (!launch) return running;
    const grant = this.#getGrantConnection(name).get()?.secret;
    const isForLaunch = launch.kind === 'http' && grant?.server_url === launch.url;
    const signIn = isForLaunch ? new SignIn(name, grant, this.#ports.now) : undefined;
    return this.#registerUpstream(
      name,
      new Upstream(name, launch, { requestInput: this.#bindRequestInput(name), signIn }),
    );
  }

  #getUpstream(name: string): Upstream {
    const upstream = this.#findUpstream(name);
    if (upstream) return upstream;
    throw new Refusal(
      'not_connected',
      `How to start ${name} is not stored. Choose Change and enter it again.`,
    );
  }

  #recordListing(name: string, [offered, offered_features]: Upstream['offered']): void {
    const record = this.#records.get(name);
    const tools = mergeOfferedTools(record?.tools ?? [], offered);
    if (!isDeepStrictEqual([tools, offered_features], [record?.tools, record?.offered_features ?? []]))
      this.#saveRecord({ ...record, name, tools, offered_features });
  }

  #saveRecord(record: ServerRecord): void {
    this.#records.put(record.name, record);
    this.#providers = undefined;
  }

  #createProviders({ name: server, tools, features = DEFAULT_FEATURES }: ServerRecord): Provider[] {
    const connections = [this.#getConnection(server).get(), this.#getGrantConnection(server).get()];
    if (!connections[0]) return [];
    const credential_id = connections.flatMap((connection) => connection?.credential_id ?? []).join('+');
    const upstream = this.#getUpstream(server);
    const trackCall = this.#trackCall.bind(this, upstream);
    const context = { server, upstream, credential_id, trackCall };
    const toolProviders = tools.flatMap((tool) => {
      const getOfferedDefinition = (): string | null =>
        this.#records.get(server)?.tools.find(({ name }) => name === tool.name)?.offered ?? null;
      return tool.reviewed ? createToolProvider(tool, tool.reviewed, getOfferedDefinition, context) : [];
    });
    const readProviders = READ_FEATURES.flatMap((feature) => {
      const approval = features[feature];
      return approval === 'off' ? [] : createReadProvider(feature, approval, context);
    });
    return [...readProviders, ...toolProviders];
  }

  #trackCall(
    upstream: Upstream,
    execution_id: string,
    run: (call: ActiveCall) => Promise<Effect>,
  ): Promise<Effect> {
    const controller = new AbortController();
    const call: ActiveCall = {
      execution_id,
      signal: controller.signal,
      inputResponses: [],
      reportProgress: ({ progress, total, message }) =>
        this.#ports.reportUpdate(execution_id, {
          progress: { progress, total, message: message && upstream.sanitiseMessage(message) },
        }),
    };
    this.#activeCalls.set(execution_id, controller);
    return run(call).finally(() => {
      this.#activeCalls.delete(execution_id);
      this.inputBroker.releaseCall(call);
    });
  }

  /** Earlier versions missed some passwords, such as one in `--dsn=URL`, and left them in the connection's `account`. */
  #removeSecretsFromAccount(name: string): void {
    const connection = this.#getConnection(name);
    const launch = connection.get()?.secret;
    // Saving an unchanged connection writes nothing.
    if (launch) connection.save(describeLaunch(launch), launch);
  }

  #getConnection(name: string): Connection<Launch> {
    return this.#ports.openConnection(`mcp-${name}`, storedLaunchSchema);
  }

  #getGrantConnection(name: string): Connection<StoredGrant> {
    return this.#ports.openConnection(`mcp_grant-${name}`, storedGrantSchema);
  }

  #getOriginsConnection(name: string): Connection<ServerOrigin[]> {
    return this.#ports.openConnection(`mcp_origins-${name}`, storedOriginsSchema);
  }

  #requireServer(name: string): ServerRecord {
    const record = this.#records.get(name);
    if (record) return record;
    throw new Refusal('not_found', `There is no MCP server named ${name}.`);
  }
}
