import { Option, type Command } from 'commander';
import type { Json } from '../../../shared/json.ts';
import { parseStrictJson, RECORD_JSON } from '../../../shared/protocol/strict-json.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { getChainErrors, findProfileSchema, SHORT_NAMES } from '../../../shared/verify/conform.ts';
import { getSchemaErrors, type SchemaError } from '../../../shared/verify/shape.ts';
import { readWholeText } from '../../verify/read-text.ts';
import { EXIT_CODES } from '../exit.ts';

interface Options {
  readonly schema?: string;
  readonly chain?: boolean;
  readonly file?: string;
}

function validateAgainstSchema(id: string, value: Json): SchemaError[] {
  const schema = findProfileSchema(id);
  if (schema) return getSchemaErrors(schema, value);
  throw new Error(
    `There is no schema ${JSON.stringify(id)}. Use one of ${Object.values(SHORT_NAMES).join(', ')}.`,
  );
}

/** As with the profile's checker, input that cannot be checked is one `fatal` error. */
async function collectErrors({ schema = '', chain, file = '-' }: Options): Promise<SchemaError[]> {
  try {
    const value = parseStrictJson(await readWholeText(file), RECORD_JSON);
    return chain ? getChainErrors(value) : validateAgainstSchema(schema, value);
  } catch (error) {
    return [{ path: '', keyword: 'fatal', message: getErrorMessage(error) }];
  }
}

export function defineCommand(command: Command): void {
  command
    .description('check an object or a chain as the Mission Gate 0.2 checker does, without signatures')
    .option('--schema <id>', 'a schema, such as mission-execution-receipt/v2, or its short name')
    .option('--chain', 'check the digests and references of a six-part chain')
    .option('--file <file>', 'the JSON to check (default: standard input)')
    .addOption(new Option('--json', 'the result is always JSON').hideHelp())
    .action(async (options: Options) => {
      if (!options.schema && !options.chain) command.error('countersign: give --schema ID or --chain.');
      const errors = await collectErrors(options);
      console.log(JSON.stringify({ ok: errors.length === 0, errors }, null, 2));
      process.exitCode = errors.length === 0 ? EXIT_CODES.success : EXIT_CODES.failure;
    });
}
