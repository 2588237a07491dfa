import type { ReactNode } from 'react';
import {
  describeExport,
  getOverallStatus,
  formatProblemLocation,
  VERDICT_STATUS_LABELS,
  VERDICTS,
  type VerificationReport,
  type Verdict,
} from '../../shared/verify/report.ts';
import {
  Badge,
  Callout,
  CopyButton,
  Digest,
  formatCount,
  KeyValues,
  Section,
  Text,
  type Tone,
} from '../ui/index.ts';

const TONES: Record<Verdict['status'], Tone> = {
  confirmed: 'success',
  unconfirmed: 'warning',
  failed: 'danger',
};

export function ReportView({ report }: { readonly report: VerificationReport }): ReactNode {
  const { errors, error_count, export: exportSummary } = report;
  return (
    <>
      <Callout tone={TONES[getOverallStatus(report)]} role="status" title={report.summary} />
      <ul className="plain-list verify-verdicts" aria-label="Verdicts">
        {VERDICTS.map(([name, label]) => (
          <li key={name}>
            <strong>{label}</strong>
            <span>
              <Badge tone={TONES[report[name].status]}>{VERDICT_STATUS_LABELS[report[name].status]}</Badge>
            </span>
            <span className="muted">
              <Text>{report[name].message}</Text>
            </span>
          </li>
        ))}
      </ul>
      {error_count > 1 && (
        <Section
          title={
            error_count > errors.length ? `The first of ${formatCount(error_count)} problems` : 'Problems'
          }
        >
          <ol className="plain-list stack-tight verify-problems">
            {errors.map((error, index) => (
              <li key={index}>
                <Text>{`${formatProblemLocation(error)}: ${error.message}`}</Text>{' '}
                <code className="muted small">{error.code}</code>
              </li>
            ))}
          </ol>
        </Section>
      )}
      {report.fingerprints.length > 0 && (
        <Section
          title="What the file says of itself"
          actions={exportSummary && <CopyButton text={exportSummary.checkpoint} label="Copy checkpoint" />}
        >
          <KeyValues
            rows={[
              ...(exportSummary
                ? describeExport(exportSummary, report.count)
                : [['Chains', formatCount(report.count)] as const]
              ).map(([name, value]) => [name, <Text key={name}>{value}</Text>] as const),
              [
                'Key fingerprint',
                report.fingerprints.map((value) => (
                  <Digest key={value} value={value} name="fingerprint" whole />
                )),
              ],
            ]}
          />
          {exportSummary?.notes.map((note) => (
            <Callout key={note} tone="neutral">
              <Text>{note}</Text>
            </Callout>
          ))}
        </Section>
      )}
    </>
  );
}
