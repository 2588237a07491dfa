import { Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOpen, type ActionSummary } from '../../shared/actions/action.ts';
import { navigateTo } from '../navigation.ts';
import { Button, formatCount } from '../ui/index.ts';
import { isPending } from './entries.ts';

/** Counts the actions that have been decided and have not ended. Nothing animates, since that can last half an hour. */
export function RunningActions({ actions }: { readonly actions: readonly ActionSummary[] }): ReactNode {
  const [first, ...rest] = actions.filter((action) => isOpen(action.status) && !isPending(action));
  if (!first) return null;
  return (
    <Button small variant="ghost" icon={Hourglass} onClick={() => navigateTo('history', first.id)}>
      {formatCount(rest.length + 1)} under way
    </Button>
  );
}
