import './agent-claim.css';
import type { ReactNode } from 'react';
import { Text } from '../ui/index.ts';

const SHORT_REASON_PATTERN = /^.{0,120}$/;

/** The agent's reason. A long one scrolls, so that it cannot push the flags and the content out of sight. */
export function AgentClaim({ reason }: { readonly reason: string | null }): ReactNode {
  if (!reason) return null;
  return (
    <figure className="agent-claim">
      <figcaption className="small muted">The agent’s claim, not checked</figcaption>
      <blockquote tabIndex={SHORT_REASON_PATTERN.test(reason) ? undefined : 0}>
        <Text block>{reason}</Text>
      </blockquote>
    </figure>
  );
}
