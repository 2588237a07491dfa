import type { ExportFormat, ExportRequest } from '../../../shared/export/request.ts';
import type { Handlers, ParamsOf } from '../../../shared/ipc-channel.ts';
import type { evidenceChannels, ExportResult } from '../../../shared/ipc/evidence.ts';
import { computeKeyFingerprint } from '../../../shared/protocol/keys.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../../shared/time.ts';
import type { VerificationReport } from '../../../shared/verify/report.ts';
import { getCustodyVerdict } from '../../export/custody-verdict.ts';
import { saveFile } from '../../../client/export/partial-files.ts';
import type { Host } from '../host.ts';
import { createProgressEmitter } from '../progress.ts';

const FORMAT_NAMES: Record<ExportFormat, string> = { jsonl: 'JSON Lines', csv: 'CSV', html: 'Web page' };

interface JobContext {
  readonly signal: AbortSignal;
  readonly onProgress: (done: number, total: number) => void;
}

async function exportToFile(
  host: Host,
  request: ExportRequest,
  { signal, onProgress }: JobContext,
): Promise<ExportResult | null> {
  const { format } = request;
  const name = `countersign-${formatIsoTimestamp(host.getWorkspace().vault.now()).slice(0, 10)}.${format}`;
  const path = await host.chooseSavePath(name, { name: FORMAT_NAMES[format], extensions: [format] });
  if (path === null) return null;
  const { startExport } = await import('../../export/export.ts');
  let [done, damaged, withheld] = [0, 0, 0];
  const { header, chunks } = await startExport(host.getWorkspace(), request, {
    by: 'principal',
    signal,
    onAction(entry) {
      if (entry.type === 'damaged') damaged += 1;
      if (entry.type === 'action' && entry.withheld) withheld += 1;
      onProgress((done += 1), header.count);
    },
  });
  await saveFile(host.getWorkspace().vault.home, path, chunks, signal);
  const key = header.keys.keys.find(({ key_id }) => key_id === header.signature.key_id);
  return {
    path,
    count: header.count,
    damaged,
    withheld,
    fingerprint: computeKeyFingerprint(key?.public_key_base64 ?? ''),
  };
}

type VerifyParams = ParamsOf<(typeof evidenceChannels)['evidence.verify']>;

async function verifyPath(host: Host, params: VerifyParams, job: JobContext): Promise<VerificationReport> {
  const { readPins } = await import('../../../client/verify/pins.ts');
  const { UnreadableFile } = await import('../../../client/verify/read-text.ts');
  const { verifyFile } = await import('../../../client/verify/verify-file.ts');
  try {
    const pins = await readPins(params);
    const keys = params.own_keys ? host.getWorkspace().vault.signer.getManifest() : pins.keys;
    const report = await verifyFile(params.path, { ...pins, keys }, job);
    job.signal?.throwIfAborted();
    return report;
  } catch (error) {
    throw error instanceof UnreadableFile ? new Refusal('unreadable_file', error.message) : error;
  }
}

export function createEvidenceHandlers(host: Host): Handlers<typeof evidenceChannels> {
  const jobs = new Map<string, AbortController>();

  /** Returns null if the window cancels `job`, or starts it again. */
  async function runJob<T>(job: string, work: (job: JobContext) => Promise<T>): Promise<T | null> {
    jobs.get(job)?.abort();
    const controller = new AbortController();
    jobs.set(job, controller);
    try {
      return await work({ signal: controller.signal, onProgress: createProgressEmitter(host, job) });
    } catch (error) {
      if (controller.signal.aborted) return null;
      throw error;
    } finally {
      controller.abort();
      if (jobs.get(job) === controller) jobs.delete(job);
    }
  }

  return {
    'evidence.chain'({ id }) {
      const { actions, gate, vault } = host.getWorkspace();
      return actions.get(id)?.authority?.receipt
        ? { chain: gate.exportChain(id, true), manifest: vault.signer.getManifest() }
        : null;
    },
    'evidence.custody': ({ id }) => getCustodyVerdict(host.getWorkspace().vault, id),
    async 'evidence.save-chain'({ id, include_secrets }) {
      const { gate, vault } = host.getWorkspace();
      const successions = vault.signer.listSuccessions();
      const chain = {
        ...gate.exportChain(id, include_secrets),
        keys: vault.signer.getManifest(),
        successions: successions.length > 0 ? successions : undefined,
      };
      const path = await host.chooseSavePath(`${chain.receipt.receipt_id}.json`, {
        name: 'JSON',
        extensions: ['json'],
      });
      if (path === null) return null;
      await saveFile(vault.home, path, [`${JSON.stringify(chain, null, 2)}\n`]);
      return { path, withheld: chain.withheld !== undefined };
    },
    'evidence.export': ({ job, request }) =>
      runJob(job, (jobContext) => exportToFile(host, request, jobContext)),
    'evidence.choose-file': () => host.chooseFile({ name: 'All files', extensions: ['*'] }),
    'evidence.verify': (params) => runJob(params.job, (jobContext) => verifyPath(host, params, jobContext)),
    'evidence.cancel': ({ job }) => jobs.get(job)?.abort(),
  };
}
