import { ArrowDown } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button } from '../../ui/index.ts';

interface Props {
  /** Explains why the end may be outside the viewport; null for short content. */
  readonly note: string | null;
  readonly children: ReactNode;
}

/** Wraps long content with a notice, a button that scrolls to the end, and an end marker. */
export function LongContent({ note, children }: Props): ReactNode {
  const end = useRef<HTMLParagraphElement>(null);

  function scrollToEnd(): void {
    end.current?.focus({ preventScroll: true });
    end.current?.scrollIntoView({ block: 'center' });
  }

  return (
    <>
      {note && (
        <div className="row small muted">
          <span className="grow">{note}</span>
          <Button small icon={ArrowDown} onClick={scrollToEnd}>
            Go to the end
          </Button>
        </div>
      )}
      {children}
      {note && (
        <p ref={end} className="text-rule" data-tone="neutral" tabIndex={-1}>
          End of the message
        </p>
      )}
    </>
  );
}
