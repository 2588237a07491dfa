import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { HOUR_MS } from '../../shared/time.ts';
import { Badge, formatDuration, useNow } from '../ui/index.ts';

/** Marks a request in its last hour. Before that it shows `children`, or else the time that is left. */
export function Expiry({ at, children }: { readonly at: string; readonly children?: ReactNode }): ReactNode {
  const remainingMs = Date.parse(at) - useNow();
  const label = remainingMs > 0 ? `Expires in ${formatDuration(remainingMs)}` : 'Expired';
  if (remainingMs < HOUR_MS) {
    return (
      <Badge tone="warning" icon={Clock}>
        {label}
      </Badge>
    );
  }
  return children ?? <span className="small muted truncate">{label}</span>;
}
