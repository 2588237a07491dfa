/** Computes the change that a `NotebookEdit` call would make to one cell of a Jupyter notebook. */
import * as z from 'zod/mini';
import type { FileEditInput } from '../../shared/providers/host/capabilities.ts';
import type { JsonObject } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';

/** Strict, so that an unknown argument is shown rather than left out of a diff. */
const cellArgumentsSchema = z.strictObject({
  cell_id: z.optional(z.string()),
  new_source: z.optional(z.string()),
  cell_type: z.optional(z.enum(['code', 'markdown'])),
  edit_mode: z.optional(z.enum(['replace', 'insert', 'delete'])),
});

const notebookSchema = z.object({
  cells: z.array(
    z.object({
      id: z.optional(z.string()),
      cell_type: z.string().check(z.maxLength(40)),
      source: z.union([
        z.string(),
        z.pipe(
          z.array(z.string()),
          z.transform((lines) => lines.join('')),
        ),
      ]),
    }),
  ),
});
type Cell = z.infer<typeof notebookSchema>['cells'][number];

function parseCells(notebookText: string): Cell[] | undefined {
  try {
    return notebookSchema.parse(JSON.parse(notebookText.replace(/^\ufeff/, ''))).cells;
  } catch {
    return undefined;
  }
}

/** A `cellId` that no cell has may be an index, written `cell-N`. Returns -1 if it is neither. */
function findCellIndex(cells: readonly Cell[], cellId: string | undefined): number {
  if (cellId === undefined) return -1;
  const index = cells.findIndex(({ id }) => id === cellId);
  return index >= 0 ? index : Number(/^cell-(\d+)$/.exec(cellId)?.[1] ?? -1);
}

/** Returns undefined unless `cellArguments` identify one cell of the notebook in `notebookText`. */
export function createCellEdit(
  notebookText: string,
  cellArguments: JsonObject,
): Omit<FileEditInput, 'path'> | undefined {
  const edit = cellArgumentsSchema.safeParse(cellArguments).data;
  const cells = parseCells(notebookText);
  if (!edit || !cells) return undefined;
  const { cell_id, new_source = '', cell_type, edit_mode: operation = 'replace' } = edit;
  const index = findCellIndex(cells, cell_id);
  const cell = cells[index];
  if (operation === 'insert' && (cell || cell_id === undefined))
    return {
      before: null,
      after: new_source,
      cell: { operation, index: index + 1, type: cell_type ?? 'code' },
    };
  if (!cell || cell.source.length > LIMITS.fileEditCharacters) return undefined;
  const [after, type] =
    operation === 'delete' ? ['', cell.cell_type] : [new_source, cell_type ?? cell.cell_type];
  return { before: cell.source, after: after.toWellFormed(), cell: { operation, index, type } };
}
