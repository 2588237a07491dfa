import type { Pin } from '../policy/bound.ts';

export const PUSH_CAPABILITY_ID = 'git.ref.push';

/** What a confirmed action proves about a branch, whether it used git or a host's API. */
export interface BranchEvidence {
  readonly repository: string;
  /** A branch that is known to exist. */
  readonly branch?: string;
  /** The current content of files on a branch. A null digest means deleted, or changed to unknown content. */
  readonly files?: { readonly branch: string; readonly contents: readonly Pin[] };
}
