import { isOpen } from '../../shared/actions/action.ts';
import type { ActionAnswer } from '../../shared/actions/proposal.ts';
import { Refusal } from '../../shared/refusal.ts';
import { EXIT_CODES } from './exit.ts';

/** Prints a command's result as JSON or as lines. With `json`, a refusal is printed in the API's shape. */
export async function printResult<T>(
  json: boolean | undefined,
  result: () => Promise<T>,
  lines: (value: T) => string[],
): Promise<T | undefined> {
  try {
    const value = await result();
    console.log(json ? JSON.stringify(value) : lines(value).map(escapeControlCharacters).join('\n'));
    return value;
  } catch (error) {
    if (!json || !(error instanceof Refusal)) throw error;
    console.log(JSON.stringify({ error: { code: error.code, message: error.message } }));
    process.exitCode = EXIT_CODES.failure;
    return undefined;
  }
}

/** Exits with a failure code unless the action succeeded, or is still open and `options.wait` is not set. */
export async function printAnswer(
  options: { readonly json?: boolean; readonly wait?: number },
  result: () => Promise<ActionAnswer>,
): Promise<void> {
  const status = (await printResult(options.json, result, formatAnswerLines))?.execution.status;
  const isSuccess =
    status === 'completed' || status === 'approved' || (status && isOpen(status) && !options.wait);
  if (!isSuccess) process.exitCode = EXIT_CODES.failure;
}

function formatAnswerLines({ execution, message, warnings, receipt }: ActionAnswer): string[] {
  return [
    `${execution.execution_id}  ${execution.status}  ${execution.title ?? execution.capability}`,
    message,
    ...warnings.map((warning) => `Warning: ${warning.message}`),
    ...(receipt ? [`Receipt: ${receipt.receipt_id}`] : []),
    ...(execution.result_preview ? JSON.stringify(execution.result_preview, null, 2).split('\n') : []),
  ];
}

/** Escapes control and bidirectional characters, so that agent or provider text cannot control the terminal. */
function escapeControlCharacters(line: string): string {
  return line.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}
