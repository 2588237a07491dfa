import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { getProviderViews } from '../providers/index.ts';
import { callChannel, useCommand } from '../bridge.ts';
import { Button, createLazyComponent, showErrorToast, useShortcut } from '../ui/index.ts';
import { dispatchInbox } from './inbox-store.ts';
import type { Editor } from './state.ts';

const JsonEditor = createLazyComponent(async () => (await import('../action/json-editor.tsx')).JsonEditor);

export function EditButton({ action }: { readonly action: ActionDetail }): ReactNode {
  function openEditor(): void {
    callChannel('actions.input', { id: action.id }).then(
      (original) => dispatchInbox({ type: 'open_editor', editor: { action, original } }),
      showErrorToast,
    );
  }
  useShortcut('e', openEditor);
  return (
    <Button small icon={Pencil} aria-keyshortcuts="e" onClick={openEditor}>
      Edit…
    </Button>
  );
}

function closeEditor(): void {
  dispatchInbox({ type: 'close_editor' });
}

interface Props {
  readonly editor: Editor;
  /** Whether the request still waits for a decision. */
  readonly isPending: boolean;
}

/** It is rendered beside the review and not inside it, so that it outlives its request. */
export function EditorDialog({ editor, isPending }: Props): ReactNode {
  const edit = useCommand('actions.edit', { inlineError: true, onSuccess: closeEditor });
  const { Editor: View = JsonEditor } = getProviderViews(editor.action.capability);
  return (
    <View
      {...editor}
      isOrphaned={!isPending}
      busy={edit.isPending}
      error={edit.error}
      onDraftChange={(draft) => dispatchInbox({ type: 'edit_draft', draft })}
      onSave={(input) => edit.mutate({ id: editor.action.id, input })}
      onClose={closeEditor}
    />
  );
}
