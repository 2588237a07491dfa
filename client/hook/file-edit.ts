/** Computes the file change that an edit tool call would make. */
import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Proposal } from '../../shared/actions/proposal.ts';
import type { FileEditInput } from '../../shared/providers/host/capabilities.ts';
import type { JsonObject } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { createCellEdit } from './notebook-edit.ts';
import { applyChunks } from './patch.ts';

/** A notebook also holds its outputs, which are not part of the diff. */
const MAX_NOTEBOOK_BYTES = 100 * 2 ** 20;

const replacementSchema = z.strictObject({
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.optional(z.boolean()),
});
type Replacement = z.infer<typeof replacementSchema>;

const file = { file_path: z.string() };

/** Strict, so that an unknown argument is shown rather than left out of a diff. */
const EDIT_TOOL_SCHEMAS: Record<
  string,
  z.ZodMiniType<{ file_path: string } & ({ content: string } | { edits: Replacement[] })>
> = {
  Write: z.strictObject({ ...file, content: z.string() }),
  Edit: z.pipe(
    z.extend(replacementSchema, file),
    z.transform(({ file_path, ...edit }) => ({ file_path, edits: [edit] })),
  ),
  MultiEdit: z.strictObject({ ...file, edits: z.array(replacementSchema) }),
};

/** Whether the proposal for a call of `tool` is computed from files on disk. */
export function isEditTool(tool: string): boolean {
  return tool === 'NotebookEdit' || tool === 'Patch' || Object.hasOwn(EDIT_TOOL_SCHEMAS, tool);
}

/** Returns undefined unless `tool` is an edit tool and its effect can be shown exactly. */
export function createFileEditProposal(
  tool: string,
  toolInput: JsonObject,
  cwd: string,
): Proposal | undefined {
  if (!isEditTool(tool)) return undefined;
  const input =
    tool === 'NotebookEdit'
      ? createNotebookInput(toolInput, cwd)
      : tool === 'Patch'
        ? createPatchInput(toolInput)
        : createFileInput(tool, toolInput, cwd);
  return input && input.after.length <= LIMITS.fileEditCharacters
    ? { capability: 'host.file.edit', input: { ...input, cwd } }
    : undefined;
}

function createFileInput(tool: string, toolInput: JsonObject, cwd: string): FileEditInput | undefined {
  const edit = EDIT_TOOL_SCHEMAS[tool]?.safeParse(toolInput).data;
  if (!edit) return undefined;
  const path = resolveRealPath(resolve(cwd, edit.file_path));
  const stored = readTextFile(path);
  if (!stored) return undefined;
  const after = 'content' in edit ? edit.content : edit.edits.reduce(applyReplacement, stored.before ?? '');
  return after === undefined ? undefined : { path, ...stored, after };
}

/** The arguments are those that `splitPatch` gives. */
function createPatchInput({ file_path, source_path, chunks }: JsonObject): FileEditInput | undefined {
  if (typeof file_path !== 'string' || typeof chunks !== 'string') return undefined;
  const path = resolveRealPath(file_path);
  const stored = readTextFile(path);
  const sourcePath = typeof source_path === 'string' ? resolveRealPath(source_path) : path;
  const source = sourcePath === path ? stored : readTextFile(sourcePath);
  if (!stored || !source) return undefined;
  if (source.before === null)
    throw new Refusal('stale', `The patch updates ${sourcePath}, which does not exist. Use "Add File".`);
  const after = applyChunks(source.before, chunks, sourcePath);
  return after === undefined ? undefined : { path, ...stored, after };
}

function createNotebookInput(toolInput: JsonObject, cwd: string): FileEditInput | undefined {
  const { notebook_path, ...cellArguments } = toolInput;
  if (typeof notebook_path !== 'string') return undefined;
  const path = resolveRealPath(resolve(cwd, notebook_path));
  const notebook = readTextFile(path, MAX_NOTEBOOK_BYTES)?.before;
  const edit = notebook && createCellEdit(notebook, cellArguments);
  return edit ? { path, ...edit } : undefined;
}

/** Whether the file that `input` edits still has the content that the edit was prepared against. */
export function isFileUnchanged(input: JsonObject): boolean {
  return !input['cell'] && readTextFile(input['path'] as string)?.before === input['before'];
}

/** Resolves the symlinks in `path`, which need not exist. */
function resolveRealPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(resolveRealPath(dirname(path)), basename(path));
}

/** `before` is null if there is no such file. Returns undefined if it is not text that a diff could show. */
function readTextFile(
  path: string,
  maxBytes: number = LIMITS.fileEditCharacters,
): Pick<FileEditInput, 'before' | 'encoding'> | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return { before: null };
  if (!stats.isFile() || stats.size > maxBytes) return undefined;
  const bytes = readFileSync(path);
  if (isUtf8(bytes)) return { before: bytes.toString() };
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'windows-1252';
  const before = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  return before.includes('\0') ? undefined : { before, encoding };
}

function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/**
 * The edit tools match text whatever its line endings are. The new text gets the ending that most lines have,
 * which in a file with mixed endings may not be the one that the tool picks. Other lines keep theirs.
 * Returns undefined unless `edit` has only one meaning.
 */
function applyReplacement(text: string | undefined, edit: Replacement): string | undefined {
  if (text === undefined || edit.old_string === '') return text === '' ? edit.new_string : undefined;
  const normalised = toLf(text);
  const oldText = toLf(edit.old_string);
  const parts = normalised.split(oldText);
  if (parts.length !== 2 && !(parts.length > 2 && edit.replace_all)) return undefined;

  const crlfCount = text.length - normalised.length;
  if (crlfCount === 0) return parts.join(edit.new_string);
  const lfCount = normalised.split('\n').length - 1 - crlfCount;
  let index = 0;
  /** The next characters of `text` that are `length` long once normalised. */
  const readOriginal = (length: number): string => {
    const start = index;
    for (let count = 0; count < length; count += 1) index += text.startsWith('\r\n', index) ? 2 : 1;
    return text.slice(start, index);
  };
  const originalParts = parts.map((part) => {
    const original = readOriginal(part.length);
    readOriginal(oldText.length);
    return original;
  });
  return originalParts.join(toLf(edit.new_string).replaceAll('\n', crlfCount > lfCount ? '\r\n' : '\n'));
}
