import { useState, type ReactNode } from 'react';
import { parseOrRefuse } from '../../shared/parse.ts';
import { proposalSchema } from '../../shared/actions/proposal.ts';
import { parseStrictJson } from '../../shared/protocol/strict-json.ts';
import { TextArea } from '../ui/index.ts';
import { EditorFrame } from './editor-frame.tsx';
import type { EditorProps } from './editor.ts';

/** The fallback for a capability that has no dedicated editor. */
export function JsonEditor(props: EditorProps): ReactNode {
  const { original, draft, isOrphaned, busy, error, onDraftChange, onSave, onClose } = props;
  const [originalText] = useState(() => JSON.stringify(original, null, 2));
  const text = (draft?.['text'] as string | undefined) ?? originalText;
  const [parseError, setParseError] = useState<unknown>(null);

  function saveInput(): void {
    if (text === originalText) return onClose();
    try {
      onSave(parseOrRefuse(proposalSchema.shape.input, parseStrictJson(text), 'input'));
      setParseError(null);
    } catch (cause) {
      setParseError(cause);
    }
  }

  return (
    <EditorFrame
      title="Edit the request"
      {...{ draft, isOrphaned, busy, onClose }}
      error={parseError ?? error}
      onSubmit={saveInput}
    >
      <TextArea
        mono
        rows={16}
        spellCheck={false}
        label="Input, as JSON"
        value={text}
        onChange={(value) => onDraftChange({ text: value })}
        hint="Your version replaces the request and waits for your approval. The agent is told of the edit."
      />
    </EditorFrame>
  );
}
