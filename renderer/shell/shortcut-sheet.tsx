import './shortcut-sheet.css';
import type { ReactNode } from 'react';
import { Dialog, Keys, Section } from '../ui/index.ts';
import { SCREENS } from './screens.ts';

type Shortcut = readonly [what: string, ...keys: string[]];

const SHORTCUT_GROUPS: Readonly<Record<string, readonly Shortcut[]>> = {
  Deciding: [
    ['Approve, or authorise a mission', 'Mod+Enter'],
    ['Approve and allow similar', 'Mod+Shift+Enter'],
    ['Adjust the offered rule', 'r'],
    ['Reject', 'Mod+Backspace'],
    ['Write a note to the agent', 'n'],
    ['Leave the note', 'Escape'],
    ['Edit the request', 'e'],
  ],
  Lists: [
    ['Next', 'j', 'ArrowDown'],
    ['Previous', 'k', 'ArrowUp'],
    ['Scroll the detail', 'PageDown', 'PageUp'],
    ['Add to the selection, or take out', 'x', 'Space'],
    ['Extend the selection', 'Shift+ArrowDown'],
    ['Select the whole group', 'g'],
    ['Select all', 'Mod+a'],
    ['Clear the selection', 'Escape'],
  ],
  'Go to': SCREENS.map(({ screen, label }, index) => [
    label,
    screen === 'settings' ? 'Mod+,' : `Mod+${index + 1}`,
  ]),
  Anywhere: [
    ['Pause everything', 'Mod+Shift+p'],
    ['Dismiss the messages', 'Escape'],
    ['Search the history', '/', 'Mod+f'],
    ['Export', 'Mod+e'],
    ['This sheet', '?', 'Mod+/'],
  ],
};

export function ShortcutSheet({ onClose }: { readonly onClose: () => void }): ReactNode {
  return (
    <Dialog wide title="Keyboard shortcuts" onClose={onClose}>
      <div className="shortcut-sheet">
        {Object.entries(SHORTCUT_GROUPS).map(([title, shortcuts]) => (
          <Section key={title} title={title}>
            <dl className="stack-tight">
              {shortcuts.map(([description, ...alternatives]) => (
                <div key={description} className="row">
                  <dt className="grow">{description}</dt>
                  <dd className="row">
                    {alternatives.map((keys) => (
                      <Keys key={keys} keys={keys} />
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </Section>
        ))}
      </div>
      <p className="small muted">
        A deciding key works half a second after what it refers to appears. It does nothing while you type in
        a field, and only once when held down.
      </p>
    </Dialog>
  );
}
