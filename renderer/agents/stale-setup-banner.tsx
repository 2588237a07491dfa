import type { ReactNode } from 'react';
import { PROGRAM_NAMES, type Program } from '../../shared/setup/setup.ts';
import { navigateTo } from '../navigation.ts';
import { Button, Callout } from '../ui/index.ts';

export function StaleSetupBanner({ program }: { readonly program: Program }): ReactNode {
  return (
    <Callout
      banner
      tone="warning"
      role="status"
      actions={
        <Button small onClick={() => navigateTo('agents', `connect/${program}`)}>
          Repair…
        </Button>
      }
    >
      The configuration of {PROGRAM_NAMES[program]} is out of date.
    </Callout>
  );
}
