import type { ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { createLazyComponent } from '../ui/index.ts';

const Hold = createLazyComponent(async () => (await import('./hold.tsx')).CustodyHold);

export function HoldBanner(): ReactNode {
  const state = useCall('workspace.state').data;
  if (state?.status !== 'ready' || (state.findings.length === 0 && state.keychain_problem === null))
    return null;
  return <Hold findings={state.findings} keychainProblem={state.keychain_problem} />;
}
