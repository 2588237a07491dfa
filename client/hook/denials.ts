/** Tells the model, after a tool call in `countersign run`, what the sandbox has denied since the last call. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../shared/json.ts';
import type { HookProgramName } from '../../shared/setup/setup.ts';
import { DENIALS_FILE_NAME, RUN_VARIABLE } from '../run-endpoint.ts';

const MAX_REPORTED_COUNT = 5;
/** The programs that add a hook's `additionalContext` to the tool's result. */
const CONTEXT_PROGRAMS: readonly HookProgramName[] = ['claude-code', 'codex', 'gemini-cli'];

export function createDenialReply(
  program: HookProgramName,
  getEventName: () => string,
): JsonObject | undefined {
  const runDirectory = process.env[RUN_VARIABLE];
  if (!runDirectory || !CONTEXT_PROGRAMS.includes(program)) return undefined;
  const logFile = join(runDirectory, DENIALS_FILE_NAME);
  if (!existsSync(logFile)) return undefined;
  const countFile = join(runDirectory, 'tmp/.reported-denials');
  const reportedCount = existsSync(countFile) ? Number(readFileSync(countFile, 'utf8')) : 0;
  const denials = readFileSync(logFile, 'utf8').split('\n').slice(0, -1);
  if (denials.length <= reportedCount) return undefined;
  writeFileSync(countFile, String(denials.length));
  const additionalContext = denials.slice(reportedCount).slice(-MAX_REPORTED_COUNT).join('\n');
  return { hookSpecificOutput: { hookEventName: getEventName(), additionalContext } };
}
