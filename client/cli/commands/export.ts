import { access, constants } from 'node:fs/promises';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { getStartOfDay } from '../../../shared/days.ts';
import {
  EXPORT_FORMATS,
  WITHHELD_TRAILER,
  type ExportFormat,
  type Scope,
} from '../../../shared/export/request.ts';
import { timeSchema } from '../../../shared/protocol/objects.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import { formatPlural } from '../../../shared/text/format.ts';
import { getLocalTimeZone } from '../../../shared/time-zone.ts';
import { saveFile } from '../../export/partial-files.ts';
import { writeFileAtomically, type Chunks } from '../../export/write-file.ts';
import { resolveHome } from '../../home.ts';
import { createTransport, type ConnectOptions } from '../../transport.ts';
import { readCheckpoint } from '../../verify/read-checkpoint.ts';
import { printResult } from '../answer.ts';
import { addConnectionOptions } from '../connection.ts';
import { createTerminalProgress } from '../progress.ts';

interface Options extends ConnectOptions {
  readonly out: string;
  readonly format?: ExportFormat;
  readonly from?: string;
  readonly to?: string;
  readonly mission?: string;
  readonly id?: string[];
  readonly withholdPayloads?: boolean;
  readonly includeSecrets?: boolean;
  readonly since?: string;
  readonly json?: boolean;
}

type SavedExport = {
  readonly path: string;
  readonly format: ExportFormat;
  readonly bytes: number;
  readonly withheld: number;
};

function describeWithheld({ withheld }: SavedExport): string[] {
  return withheld > 0
    ? [
        `Withheld the content of ${formatPlural(withheld, 'action')} with a secret or a whole file. It still verifies.`,
      ]
    : [];
}

/** Parses a timestamp or a local date. For a date, `daysLater` is 0 for the start of the day and 1 for its end. */
function parseTime(text: string, daysLater: number): string {
  if (timeSchema.validate(`${text}T00:00:00Z`)) return getStartOfDay(text, daysLater);
  if (timeSchema.validate(text)) return text;
  throw new InvalidArgumentError('Give a date such as 2027-03-31, or a time such as 2027-03-31T09:00:00Z.');
}

function getScope({ from, to, mission, id }: Options): Scope {
  if (id) return { kind: 'selection', ids: id };
  if (mission !== undefined) return { kind: 'mission', mission_id: mission };
  return from || to ? { kind: 'range', from, to } : { kind: 'everything' };
}

/** A caller that has only the socket, as in a sandbox, cannot record the partial file in `home`. */
async function writeExport(home: string, path: string, chunks: Chunks): Promise<void> {
  const isWritable = await access(home, constants.W_OK).then(
    () => true,
    () => false,
  );
  await (isWritable ? saveFile(home, path, chunks) : writeFileAtomically(path, chunks));
}

async function saveExport(options: Options, since: string | undefined): Promise<SavedExport> {
  const { out, withholdPayloads } = options;
  const format =
    options.format ?? EXPORT_FORMATS.find((name) => extname(out).toLowerCase() === `.${name}`) ?? 'jsonl';
  const body = {
    scope: getScope(options),
    format,
    withhold_payloads: withholdPayloads,
    include_secrets: options.includeSecrets,
    since,
    time_zone: getLocalTimeZone(),
  };
  const abortController = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => abortController.abort());
  const progress = createTerminalProgress('Exporting');
  let [bytes, withheld] = [0, 0];

  async function* downloadExport(): AsyncGenerator<Buffer> {
    const reply = await createTransport(options).requestStream('POST', '/v1/exports', {
      body,
      signal: abortController.signal,
    });
    try {
      for await (const chunk of reply as AsyncIterable<Buffer>) {
        progress.show((bytes += chunk.length));
        yield chunk;
      }
      withheld = Number(reply.trailers[WITHHELD_TRAILER] ?? 0);
    } catch (error) {
      throw new Refusal(
        'export_incomplete',
        `The export was interrupted (${getErrorMessage(error)}). Export again.`,
      );
    }
  }

  try {
    await (out === '-'
      ? pipeline(downloadExport(), process.stdout)
      : writeExport(resolveHome(options.home), out, downloadExport()));
  } catch (error) {
    throw abortController.signal.aborted
      ? new Refusal('cancelled', 'The export was cancelled, and nothing was saved.')
      : error;
  } finally {
    progress.clear();
  }
  return { path: out, format, bytes, withheld };
}

export function defineCommand(command: Command): void {
  addConnectionOptions(command)
    .description('save the workspace’s evidence; needs a token with the audit grant')
    .requiredOption('--out <file>', 'where to write it, or - for standard output')
    .addOption(
      new Option('--format <format>', 'default: from the file extension, else jsonl').choices(EXPORT_FORMATS),
    )
    .option('--from <date>', 'proposed on or after this local date, or from this time', (text) =>
      parseTime(text, 0),
    )
    .option('--to <date>', 'proposed on or before this local date, or before this time', (text) =>
      parseTime(text, 1),
    )
    .addOption(new Option('--mission <id>', 'a mission and those below it').conflicts(['from', 'to']))
    .addOption(new Option('--id <ids...>', 'only these actions').conflicts(['from', 'to', 'mission']))
    .option('--withhold-payloads', 'leave out payloads, reasons and notes; it still verifies')
    .option('--include-secrets', 'also export the payloads that hold a secret')
    .option('--since <file>', 'make it provably consistent with this checkpoint')
    .option('--json', 'print the result as JSON')
    .action(async (options: Options) => {
      const failWithUsageError = (error: unknown): never =>
        command.error(`countersign: ${getErrorMessage(error)}`);
      const earlierCheckpoint =
        options.since === undefined ? null : await readCheckpoint(options.since).catch(failWithUsageError);
      const runExport = (): Promise<SavedExport> => saveExport(options, earlierCheckpoint?.note);
      if (options.out === '-') for (const line of describeWithheld(await runExport())) console.error(line);
      else
        await printResult(options.json, runExport, (result) => [
          `Wrote ${result.path} (${result.bytes} bytes).`,
          ...describeWithheld(result),
        ]);
    });
}
