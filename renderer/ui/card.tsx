import './card.css';
import { ChevronRight, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';

interface TitleProps {
  readonly title: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

interface CardProps extends TitleProps {
  readonly icon?: LucideIcon;
  readonly badge?: ReactNode;
  readonly description?: ReactNode;
}

export function Card({ title, icon: Icon, badge, description, actions, children }: CardProps): ReactNode {
  return (
    <section className="card stack">
      <div className="card-header">
        {Icon && (
          <span className="icon-tile">
            <Icon aria-hidden />
          </span>
        )}
        <div className="grow">
          <div className="row wrap">
            <h2>{title}</h2>
            {badge}
          </div>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row card-actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A titled part of a pane, card or dialog. */
export function Section({ title, actions, children }: TitleProps): ReactNode {
  return (
    <section className="section">
      <div className="row">
        <h3 className="grow">{title}</h3>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A collapsible section, whose children are not rendered until it is expanded. */
export function Disclosure({ title, children }: Omit<TitleProps, 'actions'>): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight aria-hidden />
        {title}
      </summary>
      {open && <div className="stack">{children}</div>}
    </details>
  );
}

/** A row whose value is null, undefined or false is left out. */
export function KeyValues({ rows }: { readonly rows: readonly (readonly [string, ReactNode])[] }): ReactNode {
  return (
    <dl className="key-values">
      {rows
        .filter(([, value]) => value !== null && value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
