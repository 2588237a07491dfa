import { Fragment, type ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { createLazyComponent } from '../ui/index.ts';

const ClosedWorkspace = createLazyComponent(
  async () => (await import('./closed-workspace.tsx')).ClosedWorkspace,
);

/** Shows its children only while the workspace is open. */
export function WorkspaceGate({ children }: { readonly children: ReactNode }): ReactNode {
  const { data: state, error } = useCall('workspace.state');
  if (!state) {
    if (error) throw error;
    return null;
  }
  if (state.status !== 'ready') return <ClosedWorkspace state={state} />;
  return <Fragment key={state.opening}>{children}</Fragment>;
}
