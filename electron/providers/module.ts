import type { UserCode } from '../../shared/accounts/oauth-client.ts';
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { Channels, Handlers } from '../../shared/ipc-channel.ts';
import type { InternalKind } from '../../shared/policy/workspace-policy.ts';
import type { Ports } from './ports.ts';
import type { Blobs, ProviderSource } from './provider.ts';
import type { ProviderRoute } from './route.ts';

/** What a provider's IPC handlers may use of the app. Each function throws a `Refusal` unless the workspace is open. */
export interface HandlerPorts extends Blobs {
  readonly getActionDetail: (id: string) => ActionDetail;
  /** Records why the pending action `id` is certain to fail. An empty `obstacles` clears the record. */
  readonly reportObstacles: (id: string, obstacles: readonly string[]) => void;
  readonly getInternalKind: (capability: string) => InternalKind | null;
  readonly setInternalKind: (capability: string, kind: InternalKind | null) => void;
  /** Opens an https address, or an http address on this computer, in the system browser. */
  readonly openBrowser: (url: string) => Promise<void>;
  readonly showUserCode: (code: UserCode) => void;
  /** Resolves with null if the user cancels the dialog. */
  readonly chooseSavePath: (suggestedName: string) => Promise<string | null>;
}

/** The part of a provider that runs in the main process. */
export interface ProviderModule<Source extends ProviderSource, Declared extends Channels> {
  /** The lower value wins a capability id. Modules whose ids the user chooses have 100 or more. */
  readonly order: number;
  /** Called each time a workspace opens. */
  createSource(ports: Ports): Source;
  readonly routes?: readonly ProviderRoute<Source>[];
  /** Called once. `getSource` returns the source of the workspace that is open at that time. */
  createHandlers(getSource: () => Source, ports: HandlerPorts): Handlers<Declared>;
}
