/** What the app found out about a command or an edit, without running it. */

export const ANALYSIS_LIMITS = {
  commandCharacters: 100_000,
  nestingDepth: 32,
  partCount: 500,
  /** After brace and glob expansion, for one simple command. */
  argumentCount: 5000,
  /** File system entries that one analysis may inspect. */
  entryCount: 100_000,
} as const;

/** A repository with its worktrees, or else a directory. All paths are absolute, with symlinks resolved. */
export type Project = {
  /** The main worktree. It identifies the project. */
  readonly root: string;
  /** The worktree that holds the working directory. */
  readonly worktree: string;
  /** Null outside a repository and on a detached HEAD. */
  readonly branch: string | null;
};

/** `read` is read-only. The others are the groups that an offer can grant. */
export const COMMAND_GROUPS = ['read', 'edit', 'git', 'build'] as const;
/** `gated` is git that goes through the gate, which reviews it there. The group `git` includes it. */
export type CommandGroup = (typeof COMMAND_GROUPS)[number] | 'gated';

export type RiskCode =
  'destructive' | 'outward' | 'privileged' | 'secret_file' | 'runs_later' | 'countersign_workspace';

/** No allow rule applies to a part that has one. `message` is a sentence that says what it would do. */
export type Risk = { readonly code: RiskCode; readonly message: string };

export type PathAccess = {
  /** Relative to its worktree if it is inside the project, and otherwise absolute. Symlinks are resolved. */
  readonly path: string;
  readonly access: 'read' | 'write';
  /** Present if the path is outside the project: the directory that an offer may grant, or null if there is none. */
  readonly outside?: string | null;
  /** `outside` is the worktree of another repository. */
  readonly in_repository?: true;
};

/** Stands in `argv` for a value that is known only at run time, or too long to store twice. */
export const OMITTED_TOKEN = '…';

/** One simple command, or one redirection to or from a file. */
export type CommandPart = {
  /** UTF-16 offsets in the command. A part inside `sh -c` has those of the `sh` command. */
  readonly start: number;
  readonly end: number;
  /** After expansion, without wrappers such as `timeout` or `uv run`. A redirection starts with its operator. */
  readonly argv: readonly string[];
  /** With its wrappers and global options, where that differs from `argv`. */
  readonly full_argv?: readonly string[];
  /** Where it differs from the command's working directory. */
  readonly cwd?: string;
  readonly group?: CommandGroup;
  /** How many tokens of `argv` name the operation. If absent, only the exact command is offered. */
  readonly prefix_length?: number;
  readonly runs?: 'project_code' | 'inline_code';
  /** Why its effect cannot be determined. It follows "because". */
  readonly unresolved?: string;
  /** The analysis stopped here, so the command may have risks that no part lists. */
  readonly incomplete?: true;
  readonly risks?: readonly Risk[];
  readonly paths?: readonly PathAccess[];
};

export type CommandAnalysis = {
  /** Null for the home directory, its ancestors and system directories. */
  readonly project: Project | null;
  /** Never empty. */
  readonly parts: readonly CommandPart[];
  /** It was proposed by a sandboxed run. */
  readonly sandboxed?: true;
};

export type EditAnalysis = {
  readonly project: Project | null;
  readonly target: PathAccess;
  readonly sandboxed?: true;
  readonly unresolved?: string;
  readonly risks?: readonly Risk[];
};

const RISK_REASONS: Record<RiskCode, string> = {
  destructive: 'it is destructive',
  outward: 'it reaches outside this machine',
  privileged: 'it is privileged',
  secret_file: 'it touches secrets',
  runs_later: 'it makes code run later',
  countersign_workspace: "it touches Countersign's own workspace",
};

/** Omits the reasons to ask that a sandbox removes: it contains code whose effect is unknown. */
export function omitContainedReasons({
  risks,
  unresolved,
  incomplete,
}: CommandPart): Pick<CommandPart, 'risks' | 'unresolved'> {
  return { risks, unresolved: incomplete && unresolved };
}

/** Why no allow rule applies to `part`, or null if one may. It follows "because". */
export function findBlockingReason(part: Pick<CommandPart, 'risks' | 'runs' | 'unresolved'>): string | null {
  const [risk] = part.risks ?? [];
  if (risk) return RISK_REASONS[risk.code];
  if (part.runs === 'inline_code') return 'it runs inline code';
  return part.unresolved ?? null;
}
