import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Option, type Command } from 'commander';
import { ORIGINS, type Origin } from '../../../shared/actions/action.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { jsonObjectSchema } from '../../../shared/protocol/objects.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { connect } from '../../client.ts';
import { readFileAttachments } from '../../file-attachments.ts';
import { parseJsonBytes } from '../../json-bytes.ts';
import type { ConnectOptions } from '../../transport.ts';
import { printAnswer } from '../answer.ts';
import { parseSeconds, addConnectionOptions } from '../connection.ts';

interface Options extends ConnectOptions {
  readonly file?: string;
  readonly attach?: string[];
  readonly key?: string;
  readonly reason?: string;
  readonly mission?: string;
  readonly origin?: Origin;
  readonly wait?: number;
  readonly json?: boolean;
}

export function defineCommand(command: Command): void {
  addConnectionOptions(command)
    .description('propose an action')
    .argument('<capability>', 'the capability id, such as email.send.external')
    .argument('[input]', 'its input as a JSON object (default: standard input)')
    .option('--file <file>', 'read the input from a file')
    .option('--attach <file>', 'attach a file to an email (repeatable)', appendValue)
    .option('--key <key>', 'an idempotency key: proposals that share it are one action')
    .option('--reason <text>', 'why, for the person who decides')
    .option('--mission <id>', 'the mission that this is part of')
    .addOption(new Option('--origin <origin>', 'what triggered the action').choices(ORIGINS))
    .option('--wait <seconds>', 'wait this long for the action to end', parseSeconds)
    .option('--json', 'print the result as JSON')
    .action(runPropose);
}

async function runPropose(
  capability: string,
  text: string | undefined,
  options: Options,
  command: Command,
): Promise<void> {
  const { key: idempotency_key, mission: mission_id, reason, origin, wait } = options;
  const input = await readInput(text, options.file).catch((error: unknown) =>
    command.error(`error: ${getErrorMessage(error)}`),
  );
  await printAnswer(options, async () =>
    connect(options).propose(
      {
        capability,
        input: await readFileAttachments(capability, addAttachments(input, options.attach)),
        idempotency_key,
        reason,
        mission_id,
        origin,
      },
      { wait, traceparent: process.env['TRACEPARENT'] },
    ),
  );
}

function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

function addAttachments(input: JsonObject, paths: readonly string[] | undefined): JsonObject {
  if (!paths) return input;
  return { ...input, attachments: [input['attachments'] ?? [], paths.map((path) => ({ path }))].flat() };
}

async function readInput(text: string | undefined, file: string | undefined): Promise<JsonObject> {
  return parseOrRefuse(jsonObjectSchema, parseJsonBytes(await readInputBytes(text, file)), 'input');
}

async function readInputBytes(text: string | undefined, file: string | undefined): Promise<Uint8Array> {
  if (text !== undefined && file !== undefined) throw new Error('give the input or --file, not both');
  if (file !== undefined) return readFile(file);
  if (text !== undefined) return Buffer.from(text);
  if (process.stdin.isTTY) throw new Error('give the input as an argument, with --file or on standard input');
  return buffer(process.stdin);
}
