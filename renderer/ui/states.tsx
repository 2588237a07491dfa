import './states.css';
import type { UseQueryResult } from '@tanstack/react-query';
import { LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Text } from './text.tsx';

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" aria-hidden />;
}

interface EmptyProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyProps): ReactNode {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon aria-hidden />
      </span>
      <h2>{title}</h2>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

interface LoadedProps<Data> {
  readonly query: UseQueryResult<Data>;
  readonly children: (data: Data) => ReactNode;
}

/** Renders a query's data, its error, or a spinner if it is slow. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.isSuccess) return children(query.data);
  if (query.isError) {
    return (
      <EmptyState icon={TriangleAlert} title="This could not be read">
        <Text>{query.error.message}</Text>
      </EmptyState>
    );
  }
  return (
    <div className="loading" role="status" aria-label="Loading">
      <Spinner />
    </div>
  );
}
