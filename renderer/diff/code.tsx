import { useState, type ReactNode } from 'react';
import { hasHiddenCharacters } from '../../shared/text/hidden.ts';
import { formatCount, LinkButton, Text } from '../ui/index.ts';
import type { Side } from './rows.ts';
import { buildSpans, type Tokens } from './spans.ts';

/** A minified file can be a single line of megabytes, which would stall the window. */
const PAGE_CHARACTERS = 20_000;

interface Props {
  /** Includes the line ending. */
  readonly line: string;
  /** The line that it replaces, or that replaces it. */
  readonly other?: string;
  readonly side: Side;
  readonly tokens?: Tokens;
}

function splitLineEnding(line: string): [text: string, ending: 'CRLF' | 'LF' | null] {
  if (line.endsWith('\r\n')) return [line.slice(0, -2), 'CRLF'];
  return line.endsWith('\n') ? [line.slice(0, -1), 'LF'] : [line, null];
}

function LongLine({ text }: { readonly text: string }): ReactNode {
  const [visibleLength, setVisibleLength] = useState(PAGE_CHARACTERS);
  const splitsPair = (text.codePointAt(visibleLength - 1) ?? 0) > 0xffff;
  return (
    <>
      <Text mono>{text.slice(0, splitsPair ? visibleLength + 1 : visibleLength)}</Text>
      {visibleLength < text.length && (
        <span className="diff-more">
          <LinkButton onClick={() => setVisibleLength(visibleLength * 4)}>
            Show more of this line ({formatCount(text.length - visibleLength)} characters left)
          </LinkButton>
        </span>
      )}
    </>
  );
}

export function Code({ line, other, side, tokens }: Props): ReactNode {
  const [text, ending] = splitLineEnding(line);
  const [otherText, otherEnding = ending] = other === undefined ? [] : splitLineEnding(other);
  let content: ReactNode;
  if (text.length > PAGE_CHARACTERS) content = <LongLine text={text} />;
  // Whether a character is hidden depends on its neighbours, so such a line is not cut into spans.
  else if (hasHiddenCharacters(text)) content = <Text mono>{text}</Text>;
  else {
    content = buildSpans(text, otherText, side, tokens).map((span, index) => (
      <span key={index} className={span.className} data-changed={span.changed || undefined}>
        {span.text}
      </span>
    ));
  }
  return (
    <>
      {content}
      {ending !== otherEnding && <span className="diff-ending">{ending ?? 'no newline'}</span>}
    </>
  );
}
