import './sidebar.css';
import { FlaskConical, Keyboard, OctagonPause, Play, type LucideIcon } from 'lucide-react';
import type { ComponentProps, KeyboardEvent, ReactNode } from 'react';
import { createPortal } from 'react-dom';
import logo from '../../assets/icon.svg';
import { useCall, useCommand } from '../bridge.ts';
import { isPending } from '../inbox/entries.ts';
import { useWaiting } from '../inbox/use-waiting.ts';
import { navigateTo, useRoute } from '../navigation.ts';
import { useTopDialog } from '../ui/dialog-stack.ts';
import { formatCount } from '../ui/index.ts';
import { isModifierHeld, useKeyDown } from '../ui/shortcut.tsx';
import { SCREENS } from './screens.ts';

function Item({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<'button'> & { readonly icon: LucideIcon; readonly label: string }): ReactNode {
  return (
    <button type="button" className="sidebar-item" title={label} aria-label={label} {...rest}>
      <Icon aria-hidden />
      <span className="sidebar-label">{label}</span>
    </button>
  );
}

function InboxCount(): ReactNode {
  const { waiting } = useWaiting();
  if (!waiting) return null;
  const actions = waiting.actions.filter(
    (action) => isPending(action) || action.status === 'outcome_unknown',
  );
  const count = actions.length + waiting.missions.length + waiting.pairings.length;
  return (
    count > 0 && (
      <span id="inbox-count" className="sidebar-count">
        {formatCount(count)}
      </span>
    )
  );
}

/** A modal dialog makes the sidebar inert, so the button moves into the dialog and keeps its position on screen. */
function PauseSwitch(): ReactNode {
  const paused = useCall('gate.state').data?.paused ?? false;
  const pause = useCommand('gate.pause');
  const dialog = useTopDialog();
  // The shortcut never resumes, so it is safe in a field and when repeated.
  useKeyDown((event) => {
    if (isModifierHeld(event) && event.shiftKey && event.key.toLowerCase() === 'p')
      pause.mutate({ paused: true });
  });
  /** A portal's events bypass the dialog's handler, and the browser would close the dialog on a second Esc. */
  function forwardEscape(event: KeyboardEvent): void {
    if (!dialog || event.key !== 'Escape') return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) dialog.dispatchEvent(new Event('cancel'));
  }
  const button = (
    <Item
      onKeyDown={forwardEscape}
      data-over-dialog={dialog ? '' : undefined}
      icon={paused ? Play : OctagonPause}
      label={paused ? 'Resume everything' : 'Pause everything'}
      onClick={() => pause.mutate({ paused: !paused })}
    />
  );
  return <div className="sidebar-pause">{dialog ? createPortal(button, dialog) : button}</div>;
}

function PracticeMark(): ReactNode {
  if (!useCall('workspace.state').data?.practice) return null;
  return (
    <div
      className="sidebar-practice"
      data-tone="warning"
      title="Practice workspace: mail and GitHub are stand-ins on this computer"
    >
      <FlaskConical aria-hidden />
      <div>
        <strong>Practice</strong>
        <p className="sidebar-label">Mail and GitHub are stand-ins here.</p>
      </div>
    </div>
  );
}

export function Sidebar({ onShortcuts }: { readonly onShortcuts: () => void }): ReactNode {
  const route = useRoute();
  return (
    <nav className="sidebar" aria-label="Screens">
      <div className="sidebar-brand">
        <img className="sidebar-logo" src={logo} alt="" />
        <span className="sidebar-label">Countersign</span>
      </div>
      {SCREENS.map(({ screen, label, icon }) => (
        <div key={screen} className="sidebar-entry">
          <Item
            icon={icon}
            label={label}
            aria-current={route.screen === screen ? 'page' : undefined}
            aria-describedby={screen === 'inbox' ? 'inbox-count' : undefined}
            onClick={() => navigateTo(screen)}
          />
          {screen === 'inbox' && <InboxCount />}
        </div>
      ))}
      <div className="grow" />
      <PracticeMark />
      <PauseSwitch />
      <Item icon={Keyboard} label="Shortcuts" onClick={onShortcuts} />
    </nav>
  );
}
