import { useMemo, type ReactNode } from 'react';
import { compareContents } from '../../../shared/diff/compare.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { findFileEdits, type FileEdits } from '../../../shared/providers/mcp/file-edits.ts';
import { Arguments } from '../../action/arguments.tsx';
import { useCall } from '../../bridge.ts';
import { DiffView, type DiffFile } from '../../diff/index.tsx';
import { Disclosure, Section } from '../../ui/index.ts';

/** Undefined if any of the content is binary, which a diff would not show. */
function toDiffFiles({ path, edits }: FileEdits): DiffFile[] | undefined {
  const files = edits.map(({ before, after }, index) => ({
    path,
    before,
    after,
    label: edits.length > 1 ? `Edit ${index + 1}` : undefined,
    modeBefore: before === null ? null : '100644',
    modeAfter: '100644',
    counts: compareContents(before, after).counts,
  }));
  return files.every(({ counts }) => counts) ? files : undefined;
}

/** Shows every argument: those of a file edit as a diff, and the others in the order of the tool's schema. */
export function ToolArguments({
  actionId,
  values,
}: {
  readonly actionId: string;
  readonly values: JsonObject;
}): ReactNode {
  const schema = useCall('servers.describe-arguments', { id: actionId }, { blocksApproval: true }).data;
  const diff = useMemo(() => {
    const fileEdits = findFileEdits(values);
    const files = fileEdits && toDiffFiles(fileEdits);
    return files && { files, coveredKeys: fileEdits.coveredKeys };
  }, [values]);
  if (!diff) return <Arguments given={values} schema={schema} />;
  const selectArguments = (isCovered: boolean): JsonObject =>
    Object.fromEntries(
      Object.entries(values).filter(([name]) => diff.coveredKeys.includes(name) === isCovered),
    );
  const isWholeFile = diff.files[0]?.before === null;
  return (
    <>
      <Arguments given={selectArguments(false)} schema={schema} />
      <Section title={isWholeFile ? 'Content' : 'Replacements'}>
        <p className="small muted">
          {isWholeFile
            ? 'Countersign does not read the file, so it cannot show what this would overwrite.'
            : 'Countersign does not read the file. Line numbers count from the start of each replaced text.'}
        </p>
        <DiffView files={diff.files} noun={isWholeFile ? 'file' : 'edit'} />
        <Disclosure title="As it is sent">
          <Arguments given={selectArguments(true)} schema={schema} />
        </Disclosure>
      </Section>
    </>
  );
}
