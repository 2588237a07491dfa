/** The one contract between the window and the main process. The window imports only its types. */
import type { UserCode } from '../accounts/oauth-client.ts';
import type { ActionSummary } from '../actions/action.ts';
import { providerChannels } from '../providers/index.ts';
import { accountChannels } from './accounts.ts';
import { actionChannels } from './actions.ts';
import { agentChannels } from './agents.ts';
import type { ParamsOf, Reply, ResultOf } from '../ipc-channel.ts';
import { desktopChannels } from './desktop.ts';
import { evidenceChannels } from './evidence.ts';
import { missionsChannels } from './missions.ts';
import { rulesChannels } from './rules.ts';
import { runChannels } from './runs.ts';
import { sessionChannels } from './sessions.ts';
import { storageChannels } from './storage.ts';
import { setupChannels } from './setup.ts';
import { workspaceChannels } from './workspace.ts';

export const channels = {
  ...accountChannels,
  ...actionChannels,
  ...agentChannels,
  ...desktopChannels,
  ...evidenceChannels,
  ...missionsChannels,
  ...providerChannels,
  ...rulesChannels,
  ...runChannels,
  ...sessionChannels,
  ...storageChannels,
  ...setupChannels,
  ...workspaceChannels,
};

export type ChannelName = keyof typeof channels;
export type Params<Name extends ChannelName> = ParamsOf<(typeof channels)[Name]>;
export type Result<Name extends ChannelName> = ResultOf<(typeof channels)[Name]>;

export type Screen =
  'inbox' | 'missions' | 'history' | 'rules' | 'work' | 'agents' | 'connections' | 'verify' | 'settings';

export interface Events {
  /** These actions were made or changed. */
  readonly actions: readonly ActionSummary[];
  /** Something else changed, so what the window has read may be out of date. */
  readonly changed: null;
  /** From a notification, the tray or a menu. */
  readonly navigate: { readonly screen: Screen; readonly id?: string };
  readonly command: 'shortcuts' | 'search' | 'export';
  /** A sign-in waits for the principal to enter this code in the browser. */
  readonly 'user-code': UserCode;
  readonly progress: { readonly job: string; readonly done: number; readonly total: number };
}

/** What the preload script exposes as `window.countersign`. */
export interface Bridge {
  /** `callId` is needed only to cancel the call. */
  call<Name extends ChannelName>(
    name: Name,
    params: Params<Name>,
    callId?: string,
  ): Promise<Reply<Result<Name>>>;
  /** Aborts the signal of the call with this `callId`. The reply to that call says whether it still took effect. */
  cancel(callId: string): void;
  /** Returns the function that stops listening. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void;
  /** The path of a file that was dropped on the window. */
  getFilePath(file: File): string;
}
