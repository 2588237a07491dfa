import './callout.css';
import { useEffect, useRef, type ReactNode } from 'react';
import type { Flag } from '../../shared/actions/action.ts';
import { getErrorMessage } from '../../shared/refusal.ts';
import { navigateTo } from '../navigation.ts';
import { LinkButton } from './button.tsx';
import { Text } from './text.tsx';
import { TONE_ICONS, type Tone } from './tone.ts';

interface Props {
  readonly tone?: Tone;
  readonly title?: ReactNode;
  readonly actions?: ReactNode;
  /** Edge to edge, for the top of the window. */
  readonly banner?: boolean;
  readonly role?: 'alert' | 'status';
  readonly children?: ReactNode;
}

export function Callout({ tone = 'info', title, actions, banner, role, children }: Props): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <div className="callout" data-tone={tone} data-banner={banner || undefined} role={role}>
      <Icon aria-hidden />
      <div className="grow">
        {title && <strong className="callout-title">{title}</strong>}
        {children}
      </div>
      {actions && <div className="row callout-actions">{actions}</div>}
    </div>
  );
}

/** Renders nothing without an error. */
export function ErrorNote({ error }: { readonly error: unknown }): ReactNode {
  const note = useRef<HTMLDivElement>(null);
  // In a long form it would otherwise appear out of view.
  useEffect(() => void note.current?.scrollIntoView({ block: 'nearest' }), [error]);
  if (!error) return null;
  return (
    <div ref={note}>
      <Callout tone="danger" role="alert">
        <Text>{getErrorMessage(error)}</Text>
      </Callout>
    </div>
  );
}

const SEVERITY_ORDER = { danger: 0, warning: 1, info: 2 } as const;

export function sortBySeverity(flags: readonly Flag[]): Flag[] {
  return flags.toSorted((a, b) => SEVERITY_ORDER[a.level] - SEVERITY_ORDER[b.level]);
}

export function Flags({ flags }: { readonly flags: readonly Flag[] }): ReactNode {
  if (flags.length === 0) return null;
  return (
    <ul className="plain-list stack-tight" aria-label="What is unusual">
      {sortBySeverity(flags).map(({ level, message, action_id }, index) => (
        <li key={index}>
          <Callout tone={level === 'info' ? 'neutral' : level}>
            <Text>{message}</Text>{' '}
            {action_id && (
              <LinkButton onClick={() => navigateTo('history', action_id)}>
                Show the earlier request
              </LinkButton>
            )}
          </Callout>
        </li>
      ))}
    </ul>
  );
}
