import { exportRequestSchema, WITHHELD_TRAILER, type ExportFormat } from '../../../shared/export/request.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { ApiReply, ApiRequest, Route } from '../route.ts';

const CONTENT_TYPES: Record<ExportFormat, string> = {
  jsonl: 'application/jsonl',
  csv: 'text/csv; charset=utf-8',
  html: 'text/html; charset=utf-8',
};

/** Each export holds a database snapshot and uses CPU time in the main process. */
const MAX_EXPORTS_PER_AGENT = 4;
const activeExportsByAgent = new Map<string, Set<AbortSignal>>();

/** Returns the function that releases the slot. Aborting `signal` also releases it. */
function acquireExportSlot(agentId: string, signal: AbortSignal): () => void {
  const activeExports = activeExportsByAgent.get(agentId) ?? new Set();
  if (activeExports.size >= MAX_EXPORTS_PER_AGENT) {
    throw new Refusal(
      'too_many_exports',
      `You have ${activeExports.size} exports in progress, which is the limit. Wait for one to end.`,
    );
  }
  activeExportsByAgent.set(agentId, activeExports.add(signal));
  const releaseSlot = (): void => void activeExports.delete(signal);
  signal.addEventListener('abort', releaseSlot, { once: true });
  return releaseSlot;
}

async function* streamAndRelease(
  chunks: AsyncIterable<string>,
  releaseSlot: () => void,
): AsyncGenerator<string> {
  try {
    yield* chunks;
  } finally {
    releaseSlot();
  }
}

async function exportEvidence({ workspace, caller: { agent }, body, signal }: ApiRequest): Promise<ApiReply> {
  if (!agent.grants.audit) {
    throw new Refusal(
      'not_granted',
      'Exporting needs the audit grant, which this token does not have. Ask the principal to give it under Agents.',
    );
  }
  // After a restore, a paused agent may be one that had been revoked.
  if (agent.status === 'paused') {
    throw new Refusal(
      'agent_paused',
      `${agent.name} is paused, and cannot export until the principal resumes it.`,
    );
  }
  const request = parseOrRefuse(exportRequestSchema, body ?? {}, 'body');
  const releaseSlot = acquireExportSlot(agent.id, signal);
  try {
    const { startExport } = await import('../../export/export.ts');
    let withheldCount = 0;
    const { chunks } = await startExport(workspace, request, {
      by: agent.id,
      signal,
      onAction(entry) {
        if (entry.type === 'action' && entry.withheld) withheldCount += 1;
      },
    });
    return {
      contentType: CONTENT_TYPES[request.format],
      stream: streamAndRelease(chunks, releaseSlot),
      getTrailers: () => ({ [WITHHELD_TRAILER]: String(withheldCount) }),
    };
  } catch (error) {
    releaseSlot();
    throw error;
  }
}

export const evidenceRoutes: Route[] = [{ method: 'POST', path: '/v1/exports', handle: exportEvidence }];
