import type { IntegrityFinding } from '../../shared/ipc/workspace.ts';
import type { Workspace } from './workspace.ts';

/** With any of these, the database may be older than the revocation of an agent. */
const ROLLBACK_CAUSES = new Set<IntegrityFinding['cause']>([
  'restored',
  'rolled_back',
  'diverged',
  'head_missing',
]);

/** Pauses every active agent if `findings` show a restore or a rollback. The principal resumes each. */
export function pauseAgentsAfterRollback(
  { agents, vault }: Workspace,
  findings: readonly IntegrityFinding[],
): void {
  if (!findings.some(({ cause }) => ROLLBACK_CAUSES.has(cause))) return;
  vault.db.transaction(() => {
    for (const { id, status } of agents.list()) if (status === 'active') agents.setStatus(id, 'paused');
  });
}
