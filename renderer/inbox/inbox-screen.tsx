import './inbox.css';
import { useLayoutEffect, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { AllowMoreDialog } from '../contracts/allow-more.tsx';
import { DecisionKeyLock } from '../ui/deciding-button.tsx';
import { createLazyComponent, ErrorNote, ListDetail, useShortcut } from '../ui/index.ts';
import { VirtualList } from '../ui/virtual-list.tsx';
import { EditorDialog } from './edit.tsx';
import { getPendingGroup, type Waiting } from './entries.ts';
import { useRevocationNotice } from './feedback.ts';
import { InboxEntry } from './inbox-entry.tsx';
import { dispatchInbox, useInbox } from './inbox-store.ts';
import { UnsentNotes } from './note-field.tsx';
import { EmptyInbox } from './empty-inbox.tsx';
import { ReleaseOffer } from './release-offer.tsx';
import { Review } from './review.tsx';
import type { InboxState, KeyLock } from './state.ts';
import { RunningActions } from './running-actions.tsx';
import { useWaiting } from './use-waiting.ts';

const PendingMission = createLazyComponent(
  async () => (await import('./pending-mission.tsx')).PendingMission,
);
const PairingReview = createLazyComponent(
  async () => (await import('../agents/pairing-review.tsx')).PairingReview,
);
const UnknownReview = createLazyComponent(async () => (await import('./unknown-review.tsx')).UnknownReview);

const KEY_LOCK_MESSAGES: Readonly<Record<KeyLock, string>> = {
  note_target_left:
    'The request that you wrote a note for has gone. Keys decide nothing until you click, move or press Esc again.',
  skipped: 'You skipped this one earlier. Keys do not decide it until you click, move or press Esc.',
};

function tickActions(actions: readonly ActionSummary[]): void {
  dispatchInbox({ type: 'tick', keys: actions.map(({ id }) => id) });
}

interface Props {
  readonly state: InboxState;
  readonly waiting: Waiting;
}

function TargetDetail({ state, waiting }: Props): ReactNode {
  const targetKeys = new Set(state.targetKeys);
  const [first, ...rest] = waiting.actions.filter(({ id }) => targetKeys.has(id));
  if (first) return <Review actions={[first, ...rest]} waiting={waiting.actions} onTick={tickActions} />;
  const current = state.entries.find(({ key }) => key === state.currentKey);
  switch (current?.kind) {
    case 'unknown':
      return <UnknownReview key={current.key} id={current.action.id} />;
    case 'mission':
      return <PendingMission key={current.key} id={current.key} />;
    case 'pairing':
      return <PairingReview key={current.key} pairing={current.pairing} />;
    default:
      return <EmptyInbox actions={waiting.actions} />;
  }
}

function Inbox({ state, waiting, error }: Props & { readonly error: unknown }): ReactNode {
  const { entries, currentKey, tickedKeys, keyLock, focus } = state;
  const current = entries.find(({ key }) => key === currentKey);
  const request = current?.kind === 'request' ? current.action : undefined;

  const tickGroup = (action: ActionSummary): void => tickActions(getPendingGroup(action, waiting.actions));
  useShortcut('g', () => request && tickGroup(request));
  useShortcut(keyLock ? 'Escape' : undefined, () => dispatchInbox({ type: 'unlock_keys' }));
  useRevocationNotice(request?.id);

  return (
    <ListDetail
      title="Inbox"
      actions={<RunningActions actions={waiting.actions} />}
      list={
        <>
          <ErrorNote error={error} />
          {entries.length === 0 ? (
            <p className="list-note">No requests</p>
          ) : (
            <VirtualList
              label="Requests"
              entries={entries}
              current={currentKey}
              onCurrent={(key) => dispatchInbox({ type: 'select', key })}
              selectedKeys={tickedKeys}
              onSelectionChange={(keys) => dispatchInbox({ type: 'tick', keys })}
            >
              {(entry) => <InboxEntry entry={entry} onTickGroup={tickGroup} />}
            </VirtualList>
          )}
        </>
      }
    >
      <UnsentNotes />
      <ReleaseOffer actions={waiting.actions} />
      <DecisionKeyLock value={keyLock && KEY_LOCK_MESSAGES[keyLock]}>
        <div
          className="inbox-target"
          onClickCapture={({ detail }) => detail > 0 && dispatchInbox({ type: 'unlock_keys' })}
        >
          <TargetDetail state={state} waiting={waiting} />
        </div>
      </DecisionKeyLock>
      <AllowMoreDialog />
      {focus.kind === 'editor' && (
        <EditorDialog
          editor={focus.editor}
          isPending={entries.some(({ key }) => key === focus.editor.action.id)}
        />
      )}
    </ListDetail>
  );
}

export function InboxScreen(): ReactNode {
  const { error } = useWaiting();
  const state = useInbox();
  useLayoutEffect(() => dispatchInbox({ type: 'enter_screen' }), []);
  return state.waiting ? (
    <Inbox state={state} waiting={state.waiting} error={error} />
  ) : (
    <ErrorNote error={error} />
  );
}
