import type { ActionDetail } from '../../shared/actions/action.ts';
import type { Params } from '../../shared/ipc/contract.ts';
import type { JsonObject } from '../../shared/json.ts';

/** The props of a capability's editor dialog. */
export interface EditorProps {
  readonly action: ActionDetail;
  readonly original: JsonObject;
  /** Undefined until the editor first calls `onDraftChange`. */
  readonly draft?: JsonObject;
  readonly onDraftChange: (draft: JsonObject) => void;
  /** The request has left the Inbox, so the draft cannot be saved. */
  readonly isOrphaned: boolean;
  readonly busy: boolean;
  /** Why the last save was refused. */
  readonly error: Error | null;
  readonly onSave: (input: Params<'actions.edit'>['input']) => void;
  readonly onClose: () => void;
}
