/** A run is one command that `countersign run` started in the sandbox. See docs/sandbox.md. */

/** A file in the workspace, which the sandbox hides. Its content proves that a caller is outside the sandbox. */
export const LAUNCHER_SECRET_FILE_NAME = 'launcher.secret';
export const LAUNCHER_HEADER = 'countersign-launcher';

/** What an action records of the run that proposed it. The gate takes it from the token, never from a request. */
export type RunReference = {
  readonly id: string;
  /** The root of the project that the run was started in. */
  readonly project: string;
  /** For a call that names no session: the session of the run's latest hooked call. */
  readonly session_id?: string;
};

/** How the principal has widened one project's sandbox. */
export type SandboxSettings = {
  readonly read_paths: readonly string[];
  readonly write_paths: readonly string[];
  /** Host patterns that need no approval. */
  readonly hosts: readonly string[];
  /** The names of environment variables that are kept. */
  readonly variables: readonly string[];
};

export const EMPTY_SANDBOX_SETTINGS: SandboxSettings = {
  read_paths: [],
  write_paths: [],
  hosts: [],
  variables: [],
};

export type ProjectSandbox = SandboxSettings & { readonly project: string };

/** The file system as a run sees it. The paths are absolute, and each stands for its whole tree. */
export type SandboxView = {
  readonly writable_paths: readonly string[];
  readonly hidden_paths: readonly string[];
  /** Exceptions inside `hidden_paths`. */
  readonly readable_paths: readonly string[];
};

/** What a provider is told about the live run that proposes an action. */
export type RunContext = Pick<RunReference, 'id' | 'project'> & {
  readonly view: SandboxView;
  readonly hosts: SandboxSettings['hosts'];
};

export type RunSummary = Pick<RunReference, 'id' | 'project'> & {
  readonly agent_id: string;
  readonly agent_name: string;
  /** The working directory, inside `project` or one of its worktrees. */
  readonly directory: string;
  /** The program's name. Its arguments are not sent, since they may hold a prompt or a secret. */
  readonly program: string;
  readonly mission_id: string | null;
  readonly started_at: string;
  /** The hosts that it may connect to until it ends. */
  readonly hosts: readonly string[];
};

export type RunCredentials = { readonly id: string; readonly token: string };

/** Why the app stopped a run. */
export type RunEnding = { readonly code: string; readonly message: string };

/** One line of the reply to `POST /v1/runs`, which stays open while the run lives. */
export type RunEvent =
  ({ readonly type: 'started' } & RunCredentials) | ({ readonly type: 'stopped' } & RunEnding);

export type ConnectionAnswer = { readonly allowed: boolean; readonly message: string };

const LABEL_CHARACTERS = 4;

export function formatRunLabel(id: string): string {
  return id.slice(-LABEL_CHARACTERS);
}

/** A file that marks a `.git` directory as the launcher's placeholder, which is not a repository. */
export const GIT_PLACEHOLDER_MARKER = 'countersign-placeholder';
