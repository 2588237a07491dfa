import './row.css';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionSummary, Flag } from '../../shared/actions/action.ts';
import { ActionSessionLabel } from '../sessions/session-label.tsx';
import { sortBySeverity } from '../ui/callout.tsx';
import { Text } from '../ui/index.ts';
import { TONE_ICONS } from '../ui/tone.ts';

interface Props {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly flags?: readonly Flag[];
  /** The line under the title. */
  readonly children: ReactNode;
  /** The action whose project, branch and session the row shows. */
  readonly source?: ActionSummary;
}

function MostSevereFlag({ flags }: { readonly flags: readonly Flag[] }): ReactNode {
  const [flag, ...others] = sortBySeverity(flags).filter(({ level }) => level !== 'info');
  if (!flag) return null;
  const Icon = TONE_ICONS[flag.level];
  return (
    <div className="row-flag small toned" data-tone={flag.level}>
      <Icon aria-hidden />
      <span className="row-clamp grow">
        <Text>{flag.message}</Text>
      </span>
      {others.length > 0 && <span>+{others.length}</span>}
    </div>
  );
}

/** The content of a list row. */
export function ActionRow({ icon: Icon, title, flags = [], source, children }: Props): ReactNode {
  return (
    <>
      <Icon aria-hidden />
      <div className="row-text grow">
        <div className="row-title row-clamp">
          <Text>{title}</Text>
        </div>
        <div className="row row-meta small muted">{children}</div>
        {source && <ActionSessionLabel action={source} />}
        <MostSevereFlag flags={flags} />
      </div>
    </>
  );
}
