import './text.css';
import { useMemo, type ReactNode } from 'react';
import { splitHiddenCharacters, markHiddenCharacters } from '../../shared/text/hidden.ts';

/** Above this count, markers are rendered as plain text, since one element each would block the renderer. */
const MAX_STYLED_SEGMENTS = 2000;

interface Props {
  readonly children: string;
  /** A paragraph that keeps its line breaks and spaces. */
  readonly block?: boolean;
  /** Code, a path or an address: fixed width, and always left to right. */
  readonly mono?: boolean;
}

function renderMarkedSegments(text: string): ReactNode {
  const segments = splitHiddenCharacters(text);
  if (segments.length > MAX_STYLED_SEGMENTS) return markHiddenCharacters(text);
  return segments.map((segment, index) =>
    segment.hidden ? (
      <mark key={index} className="hidden-character" title={`Hidden character: ${segment.name}`}>
        {segment.label}
      </mark>
    ) : (
      segment.text
    ),
  );
}

/** Text from an agent or a provider: inert, unable to reorder its surroundings, with hidden characters marked. */
export function Text({ children, block, mono }: Props): ReactNode {
  const content = useMemo(() => renderMarkedSegments(children), [children]);
  return (
    <bdi
      className={mono ? 'text mono' : 'text'}
      data-block={block || undefined}
      dir={mono ? 'ltr' : undefined}
    >
      {content}
    </bdi>
  );
}
