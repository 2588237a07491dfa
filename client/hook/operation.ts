/** Translates tool calls to operations, and operations to proposals. */
import { isAbsolute, resolve } from 'node:path';
import type { Proposal } from '../../shared/actions/proposal.ts';
import type { JsonObject } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Operation } from './event.ts';
import { createFileEditProposal } from './file-edit.ts';
import { splitPatch } from './patch.ts';

export const SHELL_TOOLS = new Set(['Bash', 'PowerShell', 'Monitor']);
/** For a program whose one shell tool runs PowerShell on Windows. */
export const PLATFORM_SHELL_TOOL = process.platform === 'win32' ? 'PowerShell' : 'Bash';

export interface ToolMapping {
  readonly tool: string;
  /** Maps the program's argument names to Claude Code's. Null drops an argument that has no effect. */
  readonly rename?: Readonly<Record<string, string | null>>;
  /** The argument that holds the working directory. */
  readonly directoryArgument?: string;
}

/** A tool without a mapping keeps its name and arguments. A mapping to `Patch` takes its text from `patch`. */
export function translateCall(mappings: Readonly<Record<string, ToolMapping>>, call: Operation): Operation[] {
  const mapping = Object.hasOwn(mappings, call.tool) ? mappings[call.tool] : undefined;
  if (!mapping) return [call];
  const { tool, rename = {}, directoryArgument = '' } = mapping;
  const input = new Map<string, JsonObject[string]>();
  for (const [name, value] of Object.entries(call.input)) {
    const newName = Object.hasOwn(rename, name) ? rename[name] : name;
    if (value === null || typeof newName !== 'string') continue;
    // The program ignores Claude Code's spelling of an argument, so the review must not rely on it.
    const isForeignName = newName === name && call.tool !== tool && Object.values(rename).includes(name);
    if (input.has(newName) || (isForeignName && !Object.hasOwn(rename, name))) return [call];
    input.set(newName, value);
  }
  const directory = directoryArgument ? input.get(directoryArgument) : undefined;
  if (typeof directory === 'string') input.delete(directoryArgument);
  const cwd = resolve(call.cwd, typeof directory === 'string' ? directory : '');
  const patch = tool === 'Patch' && input.size === 1 && input.get('patch');
  const operations = typeof patch === 'string' ? splitPatch(patch, cwd) : undefined;
  const translated = operations ?? [
    tool === 'Patch' ? call : { tool, input: Object.fromEntries(input), cwd },
  ];
  return isAbsolute(call.cwd)
    ? translated
    : translated.map((operation) => ({ ...operation, dependsOnProcessCwd: true }));
}

/**
 * A command or a file edit where the operation is exactly that, and otherwise the call with all its arguments. It reads
 * the file that would change, so a second result differs if the file changed.
 */
export function createProposal({ tool, input, cwd }: Operation): Proposal {
  const { command, description, ...options } = input;
  if (SHELL_TOOLS.has(tool) && typeof command === 'string') {
    return {
      capability: 'host.command.run',
      input: {
        command,
        cwd,
        ...(tool === 'PowerShell' && { shell: 'powershell' }),
        ...(Object.keys(options).length > 0 && { options }),
      },
      ...(typeof description === 'string' && {
        reason: description.slice(0, LIMITS.noteCharacters).toWellFormed(),
      }),
    };
  }
  return (
    createFileEditProposal(tool, input, cwd) ?? {
      capability: 'host.tool.call',
      input: { tool, arguments: input, cwd },
    }
  );
}
