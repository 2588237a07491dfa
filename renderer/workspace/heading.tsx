import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from '../ui/index.ts';

interface Props {
  readonly icon: LucideIcon;
  readonly tone?: Tone;
  readonly title: string;
  readonly children: ReactNode;
}

export function Heading({ icon: Icon, tone = 'info', title, children }: Props): ReactNode {
  return (
    <header className="closed-heading">
      <span className="closed-mark" data-tone={tone}>
        <Icon aria-hidden />
      </span>
      <div className="stack-tight grow">
        <h1>{title}</h1>
        <p className="muted">{children}</p>
      </div>
    </header>
  );
}
