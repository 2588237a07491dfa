import { Eye, EyeOff } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { MaskBlobsContext } from '../diff/mask-blobs.ts';
import { Button } from '../ui/index.ts';

interface Props {
  readonly action: ActionDetail;
  readonly children: (action: ActionDetail) => ReactNode;
}

/** Passes `children` the action with its secrets masked, until the principal reveals them. */
export function SecretMask({ action, children }: Props): ReactNode {
  const [revealedId, setRevealedId] = useState<string | null>(null);
  const isMasked = action.masked !== undefined && revealedId !== action.id;
  const displayed = useMemo(() => (isMasked ? { ...action, ...action.masked } : action), [action, isMasked]);
  return (
    <MaskBlobsContext value={isMasked}>
      {action.masked && (
        <div className="row">
          <span className="small muted grow">
            {isMasked ? 'Secrets are masked below.' : 'This is the exact content, with its secrets.'}
          </span>
          <Button
            small
            icon={isMasked ? Eye : EyeOff}
            onClick={() => setRevealedId(isMasked ? action.id : null)}
          >
            {isMasked ? 'Show secrets' : 'Hide secrets'}
          </Button>
        </div>
      )}
      {children(displayed)}
    </MaskBlobsContext>
  );
}
