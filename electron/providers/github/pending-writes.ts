/** The open writes and branch creations that a new action may depend on or conflict with. */
import type { Capability } from '../../../shared/capabilities/capability.ts';
import type {
  BranchCreatePayload,
  ContentWritePayload,
  FileWrite,
} from '../../../shared/providers/github/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { OpenAction, PrepareContext } from '../provider.ts';
import type { Remote } from './remote.ts';

/** A payload without its content. Each proposal scans every open write, and a payload can be many megabytes. */
interface WriteSummary {
  readonly repository_id: number;
  readonly branch: string;
  readonly base_sha: string;
  readonly paths: readonly string[];
}

export interface PendingWrite extends WriteSummary {
  readonly id: string;
  readonly isOwn: boolean;
  readonly agent_name: string;
  /** Loads the payload. */
  readonly loadFiles: () => readonly FileWrite[];
}

const summaries = new WeakMap<OpenAction, WriteSummary>();

/** Null for a corrupt payload, which can never be executed. */
function getWriteSummary(action: OpenAction): WriteSummary | null {
  const cached = summaries.get(action);
  if (cached) return cached;
  try {
    const payload = action.payload as BranchCreatePayload | ContentWritePayload;
    const { repository_id, branch, base_sha } = payload;
    const paths = 'files' in payload ? payload.files.map(({ path }) => path) : [];
    const summary = { repository_id, branch, base_sha, paths };
    summaries.set(action, summary);
    return summary;
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

/** The open actions of `capability` on this repository, oldest first. */
export function listPendingWrites(
  context: PrepareContext,
  { pinned }: Remote,
  capability: Capability,
  listActions = context.listOpenActions,
): PendingWrite[] {
  return listActions(pinned.repository).flatMap((action) => {
    const summary = action.capability === capability.id ? getWriteSummary(action) : null;
    if (summary?.repository_id !== pinned.repository_id) return [];
    const { id, agent_id, agent_name } = action;
    const loadFiles = (): readonly FileWrite[] => (action.payload as ContentWritePayload).files;
    return { ...summary, id, isOwn: agent_id === context.agent_id, agent_name, loadFiles };
  });
}
