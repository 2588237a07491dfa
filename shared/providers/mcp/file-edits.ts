/** Recognises the arguments of a tool that edits or writes a file, by their names. */
import type { Json, JsonObject } from '../../json.ts';

const PATH_KEYS = ['path', 'file_path', 'filePath', 'relative_path', 'filename', 'file'];
const CONTENT_KEYS = ['content', 'contents', 'file_text'];
const REPLACEMENT_KEYS = [
  ['oldText', 'newText'],
  ['old_text', 'new_text'],
  ['oldString', 'newString'],
  ['old_string', 'new_string'],
  ['old_str', 'new_str'],
] as const;

export interface FileEdit {
  /** Null for whole content, of which the previous version is not known. */
  readonly before: string | null;
  readonly after: string;
}

export interface FileEdits {
  readonly path: string;
  readonly edits: readonly FileEdit[];
  /** The arguments that `edits` shows in full. Every other one must be shown as it is. */
  readonly coveredKeys: readonly string[];
}

function findReplacement(value: JsonObject): { edit: FileEdit; keys: readonly string[] } | undefined {
  for (const keys of REPLACEMENT_KEYS) {
    const [before, after] = keys.map((key) => value[key]);
    // The diff of equal texts would show neither.
    if (typeof before === 'string' && typeof after === 'string' && before !== after)
      return { edit: { before, after }, keys };
  }
  return undefined;
}

/** Undefined unless every item is a replacement and nothing more. */
function parseReplacementList(value: Json | undefined): FileEdit[] | undefined {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const edits = (value as Json[]).map((item) =>
    typeof item === 'object' && item !== null && Object.keys(item).length === 2
      ? findReplacement(item as JsonObject)?.edit
      : undefined,
  );
  return edits.every((edit) => edit !== undefined) ? edits : undefined;
}

export function findFileEdits(toolArguments: JsonObject): FileEdits | undefined {
  const findStringKey = (keys: readonly string[]): string | undefined =>
    keys.find((key) => typeof toolArguments[key] === 'string' && toolArguments[key] !== '');
  const pathKey = findStringKey(PATH_KEYS);
  if (pathKey === undefined) return undefined;
  const path = toolArguments[pathKey] as string;
  const edits = parseReplacementList(toolArguments['edits']);
  if (edits) return { path, edits, coveredKeys: ['edits'] };
  const replacement = findReplacement(toolArguments);
  if (replacement) return { path, edits: [replacement.edit], coveredKeys: replacement.keys };
  const contentKey = findStringKey(CONTENT_KEYS);
  if (contentKey === undefined) return undefined;
  return {
    path,
    edits: [{ before: null, after: toolArguments[contentKey] as string }],
    coveredKeys: [contentKey],
  };
}
