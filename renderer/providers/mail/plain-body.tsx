import type { ReactNode } from 'react';
import { formatPlural, MarkedText } from '../../ui/index.ts';
import { LongContent } from './long-content.tsx';

/** About what fits under the envelope in the smallest window. */
const SHORT_TEXT_LIMITS = { lines: 16, characters: 1000 };

function describeLength(text: string, gap: string | undefined): string | null {
  if (gap) return `There is more text after ${gap}.`;
  const lines = text.trimEnd().split('\n').length;
  if (lines > SHORT_TEXT_LIMITS.lines) return `A long message: ${formatPlural(lines, 'line')}.`;
  return text.length > SHORT_TEXT_LIMITS.characters
    ? `A long message: ${formatPlural(text.length, 'character')}.`
    : null;
}

export function MessageText({ text, mono }: { readonly text: string; readonly mono?: boolean }): ReactNode {
  return (
    <MarkedText text={text} mono={mono}>
      {(content, gap) => <LongContent note={describeLength(text, gap)}>{content}</LongContent>}
    </MarkedText>
  );
}

export function PlainBody({ text, title }: { readonly text: string; readonly title?: string }): ReactNode {
  return (
    <div className="mail-part mail-text">
      {title && <h3>{title}</h3>}
      {text ? <MessageText text={text} /> : <p className="muted">No text</p>}
    </div>
  );
}
