import {
  describeExport,
  formatProblemLocation,
  VERDICT_STATUS_LABELS,
  getOverallStatus,
  VERDICTS,
  type VerificationReport,
} from '../../shared/verify/report.ts';
import { renderDefinitions, createElement } from './dom.ts';

const MAX_DISPLAYED_ERRORS = 50;

export function renderVerdicts(report: VerificationReport, timeZone: string): HTMLElement[] {
  const verdicts = VERDICTS.map(([name, label]) =>
    createElement(
      'li',
      { 'data-status': report[name].status },
      createElement('strong', {}, `${label}: ${VERDICT_STATUS_LABELS[report[name].status]}`),
      createElement('p', {}, report[name].message),
    ),
  );
  const errors = report.errors
    .slice(0, MAX_DISPLAYED_ERRORS)
    .map((error) => createElement('li', {}, `${formatProblemLocation(error)}: ${error.message}`));
  return [
    createElement('h2', { class: 'summary', 'data-status': getOverallStatus(report) }, report.summary),
    createElement('ul', { class: 'verdicts' }, ...verdicts),
    ...(errors.length > 0
      ? [createElement('ol', { class: 'errors', 'aria-label': 'Problems' }, ...errors)]
      : []),
    renderDefinitions([
      ...report.fingerprints.map((value) => ['Key fingerprint', createElement('code', {}, value)] as const),
      ...(report.export ? describeExport(report.export, report.count, timeZone) : []),
      ...(report.export?.notes ?? []).map((note) => ['Note', note] as const),
    ]),
  ];
}
