import './published-text.css';
import { useMemo, useState, type ReactNode } from 'react';
import { parseMarkdown } from '../../../shared/providers/github/markdown.ts';
import { MarkedText, Section, Segmented, Text } from '../../ui/index.ts';
import { renderMarkdown } from './markdown.tsx';

const VIEWS = [
  { value: 'formatted', label: 'Formatted' },
  { value: 'source', label: 'Source' },
] as const;

interface Props {
  readonly title: ReactNode;
  readonly body: string;
  readonly marker?: string;
}

/** Markdown on GitHub, shown inertly. Text that formatting would partly omit is shown only as its source. */
export function PublishedText({ title, body, marker }: Props): ReactNode {
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>('formatted');
  const nodes = useMemo(() => (body === '' ? null : parseMarkdown(body)), [body]);
  return (
    <Section
      title={title}
      actions={nodes && <Segmented label="View" value={view} options={VIEWS} onChange={setView} />}
    >
      {body === '' ? (
        <p className="muted">No text.</p>
      ) : (
        <div className="markdown">
          {nodes && view === 'formatted' ? renderMarkdown(nodes) : <MarkedText mono text={body} />}
        </div>
      )}
      {body !== '' && !nodes && (
        <p className="small muted">Shown as source, since formatting could hide a part of it.</p>
      )}
      {marker && (
        <p
          className="small muted markdown-marker"
          title="Unseen on GitHub. It identifies the text if a reply is lost."
        >
          Ends with <Text mono>{marker}</Text>
        </p>
      )}
    </Section>
  );
}
