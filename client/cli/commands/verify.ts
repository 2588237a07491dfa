import '../../verify/interpreted.ts';
import type { Command } from 'commander';
import { getErrorMessage } from '../../../shared/refusal.ts';
import {
  describeExport,
  formatProblemLocation,
  VERDICT_STATUS_LABELS,
  VERDICTS,
  type VerificationReport,
} from '../../../shared/verify/report.ts';
import { readPins, type PinSources } from '../../verify/pins.ts';
import { UnreadableFile } from '../../verify/read-text.ts';
import { verifyFile } from '../../verify/verify-file.ts';
import { EXIT_CODES } from '../exit.ts';
import { createTerminalProgress } from '../progress.ts';

const LABEL_WIDTH = 14;
const MAX_PRINTED_ERRORS = 10;

function formatRow(label: string, text: string): string {
  return `${label.padEnd(LABEL_WIDTH)}${text}`;
}

function formatReportLines(report: VerificationReport): string[] {
  const printedErrors = report.errors.slice(0, MAX_PRINTED_ERRORS);
  const omittedCount = report.error_count - printedErrors.length;
  const exportRows = report.export ? describeExport(report.export, report.count) : [];
  const sections = [
    [report.summary],
    VERDICTS.map(([name, label]) =>
      formatRow(label, `${VERDICT_STATUS_LABELS[report[name].status]}. ${report[name].message}`),
    ),
    [
      ...exportRows.map(([label, text]) => formatRow(label, text)),
      ...report.fingerprints.map((fingerprint) => formatRow('Fingerprint', fingerprint)),
      ...(report.export?.notes ?? []).map((note) => formatRow('Note', note)),
    ],
    [
      ...printedErrors.map(
        (error) =>
          `${formatProblemLocation(error)}: ${error.code}${error.path && ` at ${error.path}`}: ${error.message}`,
      ),
      ...(omittedCount > 0 ? [`And ${omittedCount} more.`] : []),
    ],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : [])).slice(1);
}

/** Escapes text from the verified file, so that it cannot move the cursor or forge a verdict line. */
async function toPrintableLine(line: string): Promise<string> {
  if (/^[ -~’…]*$/.test(line)) return line;
  const { markHiddenCharacters } = await import('../../../shared/text/hidden.ts');
  return markHiddenCharacters(line).replace(/\r?\n/g, ' ');
}

export function defineCommand(command: Command): void {
  command
    .description('check a chain, a file of chains, an export or a report, offline')
    .argument('<file>', 'what to verify, or - for standard input')
    .option('--keys <manifest>', 'the key manifest that you trust')
    .option('--fingerprint <digest>', 'the fingerprint of a key that you trust')
    .option(
      '--since <file>',
      'a checkpoint or an export that you kept, which the log must only have added to',
    )
    .option('--json', 'print the result as JSON')
    .action(async (file: string, options: PinSources & { json?: boolean }) => {
      const failWithUsageError = (error: unknown): never =>
        command.error(`countersign: ${getErrorMessage(error)}`);
      const pins = await readPins(options).catch(failWithUsageError);
      const progress = createTerminalProgress('Verifying');
      const report = await verifyFile(file, pins, { onProgress: progress.show })
        .finally(progress.clear)
        .catch((error: unknown) => {
          throw error instanceof UnreadableFile ? failWithUsageError(error) : error;
        });
      const lines = options.json
        ? [JSON.stringify(report, null, 2)]
        : await Promise.all(formatReportLines(report).map(toPrintableLine));
      console.log(lines.join('\n'));
      process.exitCode = report.ok ? EXIT_CODES.success : EXIT_CODES.failure;
    });
}
