/** An edit's payload holds the changed lines and two digests. The whole files are blobs, which no export holds. */
import { basename } from 'node:path';
import { getEditAnalysis } from '../../../shared/providers/host/bounds.ts';
import type { Flag } from '../../../shared/actions/action.ts';
import {
  hostFileEdit,
  type FileEditInput,
  type FileEditPayload,
} from '../../../shared/providers/host/capabilities.ts';
import type { EditAnalysis } from '../../../shared/providers/host/analysis.ts';
import { fitsInPayload, listHunks, type Hunk } from '../../../shared/diff/changed-lines.ts';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { compareAsync } from '../compare-async.ts';
import type { Provider } from '../provider.ts';
import { createAnalysisFlags } from './analysis-flags.ts';
import { checkWritable, listSandboxRules } from './sandboxed.ts';
import { formatPath, type AnalysisEnvironment } from './shell/scope.ts';

const EMPTY_DIGEST = digestBytes('');

/** Earlier versions stored the input as the payload. */
type StoredPayload = FileEditPayload | FileEditInput;

async function computeHunks({ before, after }: FileEditInput): Promise<Hunk[]> {
  const comparison = await compareAsync(before, after);
  return comparison.counts ? listHunks(comparison) : [{ line: 1, removed: before ?? '', added: after }];
}

function createEncodingFlags({ encoding }: FileEditInput): Flag[] {
  if (encoding !== 'windows-1252') return [];
  const message =
    'The file is not UTF-8, and is shown as Windows-1252. The tool may save it in another encoding, and damage its non-ASCII characters outside this diff.';
  return [{ code: 'not_utf8', level: 'warning', message }];
}

function getDigests(payload: StoredPayload): [before: string | null, after: string] {
  if ('after_digest' in payload) return [payload.before_digest, payload.after_digest];
  return [payload.before === null ? null : digestBytes(payload.before), digestBytes(payload.after)];
}

/** A list truncates the end of a headline, so a file in a project comes before the project's name. */
function describePath(payload: StoredPayload): string {
  const { project, target } = getEditAnalysis(payload) ?? {};
  if (!project || !target || target.outside !== undefined) return payload.path;
  return `${target.path} in ${basename(project.root)}`;
}

const CELL_VERBS = { replace: 'Edit a cell of', insert: 'Insert a cell in', delete: 'Delete a cell of' };

async function analyseEditInput(
  input: FileEditInput,
  environment: AnalysisEnvironment,
): Promise<EditAnalysis> {
  const { analyseEdit } = await import('./shell/analyse.ts');
  const analysis = analyseEdit(input, environment);
  if (input.cell || !input.before?.trim() || input.after.trim()) return analysis;
  const message = `It would remove all that ${formatPath(analysis.target.path)} holds.`;
  return { ...analysis, risks: [{ code: 'destructive', message }, ...(analysis.risks ?? [])] };
}

export function createFileEditProvider(
  environment: AnalysisEnvironment,
): Provider<FileEditInput, StoredPayload> {
  return {
    capability: hostFileEdit,
    async prepare(input, { storeBlob, run }) {
      const { before, after, ...fields } = input;
      const hunks = await computeHunks(input);
      const analysis = await analyseEditInput(input, { ...environment, sandbox: run?.view });
      if (run) checkWritable(run.view, analysis.target);
      const isSmall = fitsInPayload(hunks);
      return {
        payload: {
          ...fields,
          before_digest: before === null ? null : storeBlob(Buffer.from(before)),
          after_digest: storeBlob(Buffer.from(after)),
          hunks: isSmall ? hunks : null,
          analysis: run ? { ...analysis, sandboxed: true } : analysis,
        },
        flags: [...createAnalysisFlags([analysis]), ...createEncodingFlags(input)],
        blobContent: isSmall ? undefined : { path: input.path, hunks },
      };
    },
    describe(payload) {
      const { path, cell } = payload;
      const [beforeDigest, afterDigest] = getDigests(payload);
      const fileVerb = beforeDigest === null ? 'Create' : afterDigest === EMPTY_DIGEST ? 'Empty' : 'Edit';
      return {
        title: `${cell ? CELL_VERBS[cell.operation] : fileVerb} ${describePath(payload)}`,
        target: path,
        effect: cell ? [path, afterDigest, beforeDigest, cell] : [path, afterDigest],
      };
    },
    listRules: (payload) => listSandboxRules(hostFileEdit.id, payload),
    getSearchText: (payload) => payload.path,
    restoreInput(payload, { readBlob }) {
      if (!('after_digest' in payload)) return payload;
      const { before_digest, after_digest, hunks: _hunks, analysis: _analysis, ...fields } = payload;
      const readText = (digest: string): string => Buffer.from(readBlob(digest)).toString();
      return { ...fields, before: before_digest && readText(before_digest), after: readText(after_digest) };
    },
  };
}
