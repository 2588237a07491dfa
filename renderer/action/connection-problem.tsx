import type { ReactNode } from 'react';
import { navigateTo } from '../navigation.ts';
import { Button, Callout, Text } from '../ui/index.ts';

interface Props {
  readonly provider: string;
  /** The error from the last connection check. */
  readonly problem: string | null | undefined;
}

/** Warns before an approval that would probably fail. */
export function ConnectionProblem({ provider, problem }: Props): ReactNode {
  if (!problem) return null;
  return (
    <Callout
      tone="warning"
      title={`The ${provider} connection is not working`}
      actions={
        <Button small onClick={() => navigateTo('connections')}>
          Check it
        </Button>
      }
    >
      <Text>{problem}</Text>
    </Callout>
  );
}
