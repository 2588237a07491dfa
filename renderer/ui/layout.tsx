import './layout.css';
import { useRef, type ReactNode } from 'react';
import { isDialogOpen, isTyping, useKeyDown } from './shortcut.tsx';

/** The fraction of the detail's height that Page Down scrolls, so that a few lines stay in view. */
const PAGE_FRACTION = 0.85;
const PAGE_DIRECTIONS: Readonly<Record<string, number>> = { PageDown: 1, PageUp: -1 };

interface Screen {
  readonly title: string;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

function Header({ title, actions }: Omit<Screen, 'children'>): ReactNode {
  return (
    <div className="screen-header">
      <h1 className="grow">{title}</h1>
      {actions}
    </div>
  );
}

/** A screen with one scrolling column. */
export function Page({ title, actions, children }: Screen): ReactNode {
  return (
    <div className="page">
      <Header title={title} actions={actions} />
      <Pane label={title}>{children}</Pane>
    </div>
  );
}

/** A screen with a list on the left. `children` is the detail, usually a `Pane`, which the Page keys scroll. */
export function ListDetail({
  title,
  actions,
  list,
  children,
}: Screen & { readonly list: ReactNode }): ReactNode {
  const detail = useRef<HTMLDivElement>(null);
  useKeyDown((event) => {
    const direction = PAGE_DIRECTIONS[event.key];
    const pane = detail.current?.querySelector('.pane');
    if (!direction || !pane || isTyping(event) || isDialogOpen()) return;
    event.preventDefault();
    pane.scrollBy({ top: direction * PAGE_FRACTION * pane.clientHeight });
  });
  return (
    <div className="list-detail">
      <div className="list-side">
        <Header title={title} actions={actions} />
        <div className="list-body">{list}</div>
      </div>
      <div ref={detail} className="detail-side">
        {children}
      </div>
    </div>
  );
}

interface PaneProps {
  readonly label: string;
  /** These stay in view above and under the scrolling content. */
  readonly toolbar?: ReactNode;
  readonly footer?: ReactNode;
  readonly children: ReactNode;
}

export function Pane({ label, toolbar, footer, children }: PaneProps): ReactNode {
  return (
    <>
      {toolbar && <div className="screen-header pane-toolbar">{toolbar}</div>}
      <section className="pane" aria-label={label} tabIndex={0}>
        <div className="pane-content">{children}</div>
      </section>
      {footer}
    </>
  );
}
