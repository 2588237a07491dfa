import './marked-text.css';
import { useMemo, type ReactNode } from 'react';
import { findLongestBlankRun, splitAtBlankRuns, type TextSpan } from '../../shared/text/blank-runs.ts';
import { Text } from './text.tsx';

/** Above this count, one element per range would block the renderer. */
const MAX_MARKED_RANGES = 400;

const BLOCK = /.{1,10000}(?:\n|$)|.{1,10000}/gsu;

interface Props {
  readonly text: string;
  readonly mono?: boolean;
}

/** Splits very long text into blocks, at line ends where possible, so that only visible blocks are laid out. */
function Blocks({ text, mono }: Props): ReactNode {
  const blocks = text.match(BLOCK) ?? [];
  return (
    <div className={blocks.length > 1 ? 'text-blocks' : undefined}>
      {blocks.map((block, index) => (
        <Text key={index} block mono={mono}>
          {block}
        </Text>
      ))}
    </div>
  );
}

interface MarkedTextProps extends Props {
  /** Wraps the drawn text. `gap` is the label of the longest blank run that more text follows. */
  readonly children?: (content: ReactNode, gap: string | undefined) => ReactNode;
}

/** Text in which each long blank run is drawn as one labelled rule, so that what follows it stays in sight. */
export function MarkedText({ text, mono, children }: MarkedTextProps): ReactNode {
  const ranges = useMemo(() => splitAtBlankRuns(text), [text]);
  const rest = ranges
    .slice(MAX_MARKED_RANGES)
    .map(({ text: part, blank }) => (blank ? `\n[${blank}]\n` : part));
  const visibleSpans: TextSpan[] = [
    ...ranges.slice(0, MAX_MARKED_RANGES),
    ...(rest.length > 0 ? [{ text: rest.join('') }] : []),
  ];
  const content = visibleSpans.map(({ text: part, blank }, index) =>
    blank ? (
      <p key={index} className="text-rule" data-tone="warning">
        {blank}
      </p>
    ) : (
      <Blocks key={index} text={part} mono={mono} />
    ),
  );
  return children ? children(content, findLongestBlankRun(ranges)) : content;
}
