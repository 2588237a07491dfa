import type { Events } from '../../shared/ipc/contract.ts';
import type { Lifecycle } from '../workspace/lifecycle.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface FileFilter {
  readonly name: string;
  readonly extensions: string[];
}

/** What the window's handlers may use of the app. Each dialog gives null when it is cancelled. */
export interface Host {
  readonly lifecycle: Lifecycle;
  /** Throws a `Refusal` while the workspace is not open. */
  readonly getWorkspace: () => Workspace;
  readonly emit: <Name extends keyof Events>(name: Name, event: Events[Name]) => void;
  readonly chooseSavePath: (suggestedName: string, filter: FileFilter) => Promise<string | null>;
  readonly chooseFile: (filter: FileFilter) => Promise<string | null>;
  readonly chooseDirectory: () => Promise<string | null>;
  /** Opens an https address in the browser, and refuses any other. */
  readonly openExternal: (url: string) => Promise<void>;
  /** As `openExternal`, for a sign-in page, which may also be http on loopback. */
  readonly openBrowser: (url: string) => Promise<void>;
  /** Null where there is no Touch ID. It rejects unless the principal is present. */
  readonly promptTouchId: ((reason: string) => Promise<void>) | null;
  /** Absolute paths that run `countersign` with a bundled runtime, for other programs' configuration. */
  readonly cli: { readonly command: string; readonly args: readonly string[] };
}
