import { useState, type ReactNode } from 'react';
import type { HistoryFilter } from '../../shared/actions/history.ts';
import { EXPORT_LIMITS, type ExportFormat, type Scope } from '../../shared/export/request.ts';
import type { ExportResult } from '../../shared/ipc/evidence.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { formatLocalDate, getStartOfDay } from '../../shared/days.ts';
import { useCall, useCommand } from '../bridge.ts';
import { isFiltered } from '../history-criteria.ts';
import {
  Button,
  Callout,
  Checkbox,
  Dialog,
  Digest,
  ErrorNote,
  formatCount,
  formatPlural,
  KeyValues,
  Meter,
  Select,
  Text,
  TextField,
} from '../ui/index.ts';
import { useJob } from '../evidence/use-job.ts';

interface Props {
  /** History's selection. */
  readonly ids?: readonly string[];
  /** History's filter, whose results are the default where nothing is selected. */
  readonly filter?: HistoryFilter;
  readonly onClose: () => void;
}

/** Without `max`, a date input accepts six-digit years. */
const MAX_DATE = '9998-12-31';

const FORMATS = [
  { value: 'jsonl', label: 'Signed evidence (JSON Lines)' },
  { value: 'html', label: 'Report for a browser (HTML)' },
  { value: 'csv', label: 'Spreadsheet (CSV)' },
] as const;

const FORMAT_HINTS: Record<ExportFormat, string> = {
  jsonl: 'For an auditor to check offline with “countersign verify”.',
  html: 'One readable page that holds the same evidence and verifies itself, offline.',
  csv: 'One row for each action. It is not signed, so it proves nothing.',
};

type ScopeKind = Scope['kind'] | 'results';

/** A filter on dates alone, or on a mission alone, starts as that scope, for which an export proves more. */
function getDefaultKind(filter: HistoryFilter, hasSelection: boolean): ScopeKind {
  const { from, to, ...withoutDates } = filter;
  if (hasSelection) return 'selection';
  if (!isFiltered(withoutDates)) return from || to ? 'range' : 'everything';
  return isFiltered({ ...filter, mission_id: undefined }) ? 'results' : 'mission';
}

function ExportSummary({
  result,
  signed,
  onClose,
}: {
  result: ExportResult;
  signed: boolean;
  onClose: () => void;
}): ReactNode {
  const footer = (
    <Button variant="primary" type="submit">
      Done
    </Button>
  );
  return (
    <Dialog title="Export saved" onClose={onClose} onSubmit={onClose} footer={footer}>
      {result.damaged > 0 && (
        <Callout
          tone="danger"
          role="alert"
          title={`${formatPlural(result.damaged, 'action')} changed outside Countersign`}
        >
          The export marks each as damaged, and will not verify.
        </Callout>
      )}
      {result.withheld > 0 && (
        <Callout tone="info" title={`The content of ${formatPlural(result.withheld, 'action')} was withheld`}>
          It holds a secret or a whole file.{signed && ' The export still verifies.'}
        </Callout>
      )}
      <KeyValues
        rows={[
          ['Holds', formatPlural(result.count, 'action')],
          ['File', <Text key="path">{result.path}</Text>],
          ['Key fingerprint', signed && <Digest value={result.fingerprint} name="fingerprint" whole />],
        ]}
      />
      {signed && (
        <p className="muted">
          Give the fingerprint to the auditor by another route than the file. It is how they know that the
          export is yours.
        </p>
      )}
    </Dialog>
  );
}

export function ExportDialog({ ids = [], filter = {}, onClose }: Props): ReactNode {
  const missions = useCall('missions.list').data ?? [];
  const results = useCall('history.ids', filter, { enabled: isFiltered(filter) });
  const resultIds = results.data ?? [];
  const hasSelection = ids.length > 0 && ids.length !== resultIds.length;
  const [chosenKind, setKind] = useState<ScopeKind>();
  const kind =
    chosenKind ?? (ids.length > 0 && !hasSelection ? 'results' : getDefaultKind(filter, hasSelection));
  const [from, setFrom] = useState(filter.from ? formatLocalDate(Date.parse(filter.from)) : '');
  const [to, setTo] = useState(filter.to ? formatLocalDate(Date.parse(filter.to) - 1) : '');
  const [chosenMission, setMission] = useState(filter.mission_id);
  const [format, setFormat] = useState<ExportFormat>('jsonl');
  const [withhold, setWithhold] = useState(false);
  const [includeSecrets, setIncludeSecrets] = useState(false);
  const job = useJob();
  const save = useCommand('evidence.export', { inlineError: true });
  if (save.data) return <ExportSummary result={save.data} signed={format !== 'csv'} onClose={onClose} />;

  const mission = chosenMission ?? missions.at(-1)?.mission_id ?? '';
  const scopes: Record<ScopeKind, Scope> = {
    everything: { kind: 'everything' },
    range: {
      kind: 'range',
      from: from ? getStartOfDay(from) : undefined,
      to: to ? getStartOfDay(to, 1) : undefined,
    },
    mission: { kind: 'mission', mission_id: mission },
    selection: { kind: 'selection', ids: [...ids] },
    results: { kind: 'selection', ids: resultIds },
  };
  const resultsLabel =
    resultIds.length === 1 ? 'This 1 result' : `These ${formatCount(resultIds.length)} results`;
  const kinds = [
    ...(isFiltered(filter)
      ? [{ value: 'results', label: results.data ? resultsLabel : 'These results' } as const]
      : []),
    { value: 'everything', label: 'Everything' } as const,
    { value: 'range', label: 'A date range' } as const,
    ...(missions.length > 0 ? [{ value: 'mission', label: 'A mission' } as const] : []),
    ...(hasSelection
      ? [{ value: 'selection', label: `The selection (${formatPlural(ids.length, 'action')})` } as const]
      : []),
  ];
  const busy = save.isPending;
  const scope = scopes[kind];
  const selectedCount = scope.kind === 'selection' ? scope.ids.length : null;
  const tooMany = selectedCount !== null && selectedCount > EXPORT_LIMITS.selection;
  const disabled = tooMany || selectedCount === 0;

  function startExport(): void {
    job.reset();
    save.mutate({
      job: job.id,
      request: { scope, format, withhold_payloads: withhold, include_secrets: includeSecrets && !withhold },
    });
  }

  const footer = (
    <>
      <Button onClick={busy ? job.cancel : onClose}>Cancel</Button>
      <Button variant="primary" type="submit" busy={busy} disabled={disabled}>
        Export…
      </Button>
    </>
  );
  return (
    <Dialog
      title="Export evidence"
      onClose={onClose}
      onSubmit={busy || disabled ? undefined : startExport}
      footer={footer}
    >
      <Select
        label="Actions"
        hint={
          selectedCount === null
            ? 'All that was proposed, with refusals, rejections and unknown outcomes.'
            : 'Only these actions. The export does not show that there were no others.'
        }
        value={kind}
        options={kinds}
        onChange={setKind}
        disabled={busy}
      />
      {tooMany && (
        <Callout
          tone="warning"
          title={`A selection holds up to ${formatCount(EXPORT_LIMITS.selection)} actions`}
        >
          Narrow the search, or export a date range or everything.
        </Callout>
      )}
      {kind === 'range' && (
        <div className="columns">
          <TextField
            label="First day"
            type="date"
            value={from}
            max={to || MAX_DATE}
            onChange={setFrom}
            disabled={busy}
          />
          <TextField
            label="Last day"
            type="date"
            value={to}
            min={from}
            max={MAX_DATE}
            onChange={setTo}
            disabled={busy}
          />
        </div>
      )}
      {kind === 'mission' && (
        <Select
          label="Mission"
          hint="With the missions below it, and their contracts."
          value={mission}
          options={missions.map(({ mission_id, title }) => ({
            value: mission_id,
            label: markHiddenCharacters(title),
          }))}
          onChange={setMission}
          disabled={busy}
        />
      )}
      <Select
        label="Format"
        hint={FORMAT_HINTS[format]}
        value={format}
        options={FORMATS}
        onChange={setFormat}
        disabled={busy}
      />
      <Checkbox
        label="Withhold message bodies and other content"
        hint="Signatures still verify. Headlines (a subject, or the start of a command), recipients and results stay visible."
        checked={withhold}
        onChange={setWithhold}
        disabled={busy}
      />
      <Checkbox
        label="Include content that holds secrets"
        hint="Otherwise each action with a key, a token or a password in it is exported without its content."
        checked={includeSecrets && !withhold}
        onChange={setIncludeSecrets}
        disabled={busy || withhold}
      />
      {busy && job.progress && (
        <Meter progress label="Exporting" value={job.progress.done} max={job.progress.total} />
      )}
      <ErrorNote error={save.error ?? results.error} />
    </Dialog>
  );
}
