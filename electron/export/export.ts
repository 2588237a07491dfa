import { getLogOrigin, parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { computeExportReference } from '../../shared/custody/export-reference.ts';
import { EXPORT_SCHEMA, type Entry, type Header } from '../../shared/export/format.ts';
import { generateExportLines } from '../../shared/export/lines.ts';
import { EXPORT_LIMITS, type ExportFormat, type ExportRequest } from '../../shared/export/request.ts';
import { Refusal } from '../../shared/refusal.ts';
import { getLocalTimeZone } from '../../shared/time-zone.ts';
import { listAnchoredSizes } from '../custody/anchored-sizes.ts';
import { EXPORTS_SUBJECT } from '../custody/export-events.ts';
import { LogReader } from '../custody/log-reader.ts';
import type { Signer } from '../keys/signer.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { generateCsvLines } from './csv.ts';
import { generateEntries } from './entries.ts';
import { generateHtmlLines } from './html.ts';
import { createEventLoopYield } from './event-loop-yield.ts';
import { planScope } from './plan.ts';

const CHUNK_CHARACTERS = 64 * 1024;

export interface ExportOptions {
  /** An agent's id, or `principal`. */
  readonly by: string;
  /** Abort it when the chunks will not be read to their end, which releases the snapshot. */
  readonly signal: AbortSignal;
  readonly onAction?: (entry: Entry) => void;
}

export interface Export {
  readonly header: Header;
  readonly chunks: AsyncIterable<string>;
}

function parseCheckpointSize(text: string, { workspace_id }: Signer): number {
  const { origin, size } = parseCheckpoint(text);
  if (origin === getLogOrigin(workspace_id)) return size;
  throw new Refusal('invalid_checkpoint', 'The checkpoint given as "since" is of another workspace.');
}

function checkReportSize(format: ExportFormat, count: number): void {
  if (format !== 'html' || count <= EXPORT_LIMITS.reportActions) return;
  throw new Refusal(
    'too_large',
    `A report holds up to ${EXPORT_LIMITS.reportActions} actions, and this would have ${count}. Export a shorter range, or JSON Lines.`,
  );
}

async function* batchLines(
  lines: AsyncIterable<string>,
  releaseSnapshot: () => void,
): AsyncGenerator<string> {
  try {
    let chunk = '';
    for await (const line of lines) {
      chunk += line;
      if (chunk.length < CHUNK_CHARACTERS) continue;
      yield chunk;
      chunk = '';
    }
    yield chunk;
  } finally {
    releaseSnapshot();
  }
}

async function* reportActions(
  entries: AsyncIterable<Entry>,
  { onAction }: ExportOptions,
): AsyncGenerator<Entry> {
  for await (const entry of entries) {
    if ('events' in entry) onAction?.(entry);
    yield entry;
  }
}

function formatLines(
  { format, time_zone }: ExportRequest,
  header: Header,
  entries: AsyncIterable<Entry>,
  signer: Signer,
): AsyncIterable<string> {
  if (format === 'csv') return generateCsvLines(entries, time_zone ?? getLocalTimeZone());
  const lines = generateExportLines(header, entries, (seal) => signer.sign(seal));
  return format === 'html' ? generateHtmlLines(lines, time_zone ?? getLocalTimeZone()) : lines;
}

/** Throws any refusal before it returns. The chunks are then generated lazily. */
export async function startExport(
  { vault, missions }: Pick<Workspace, 'vault' | 'missions'>,
  request: ExportRequest,
  options: ExportOptions,
): Promise<Export> {
  const { signer, custody } = vault;
  const { scope, format, since } = request;
  const sinceSizes = since === undefined ? [] : [parseCheckpointSize(since, signer)];
  options.signal.throwIfAborted();

  // There is no `await` until the event is appended, so the head, the keys and the snapshot are consistent.
  const { size, note } = custody.createCheckpoint();
  const signerState = {
    created_at: signer.getSigningTime(),
    keys: signer.getManifest(),
    successions: signer.listSuccessions(),
  };
  const db = vault.db.openSnapshot();
  const releaseSnapshot = (): void => db.close();
  options.signal.addEventListener('abort', releaseSnapshot, { once: true });
  try {
    custody.appendEvent('export.started', EXPORTS_SUBJECT, {
      by: options.by,
      scope: scope.kind,
      format,
      reference: computeExportReference(note, signerState.created_at),
    });

    const yieldIfDue = createEventLoopYield(options.signal);
    const workspaceId = signer.workspace_id;
    const plan = await planScope(
      { db, size, workspaceId, yieldIfDue, listMissions: () => missions.listMissions() },
      scope,
    );
    checkReportSize(format, plan.count);
    const header: Header = signer.sign({
      schema: EXPORT_SCHEMA,
      type: 'header',
      workspace_id: workspaceId,
      practice: vault.practice,
      scope,
      payloads: request.withhold_payloads ? 'withheld' : 'included',
      count: plan.count,
      checkpoint: note,
      ...signerState,
    } as const);
    const checkpointSizes = [
      ...new LogReader(db).readSubjectRows(EXPORTS_SUBJECT).map(({ seq }) => seq),
      ...(await listAnchoredSizes(vault)),
      ...sinceSizes,
    ];
    const entries = generateEntries(
      { db, size, checkpointSizes, yieldIfDue, getContract: (id) => missions.getContract(id) },
      request,
      plan,
    );
    return {
      header,
      chunks: batchLines(
        formatLines(request, header, reportActions(entries, options), signer),
        releaseSnapshot,
      ),
    };
  } catch (error) {
    releaseSnapshot();
    throw error;
  }
}
