import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { getErrorMessage } from '../../shared/refusal.ts';
import { Button } from './button.tsx';
import { EmptyState } from './states.tsx';
import { Text } from './text.tsx';

interface Props {
  readonly children: ReactNode;
}

interface State {
  readonly fault: string | null;
}

export class ErrorBoundary extends Component<Props, State> {
  override state: State = { fault: null };

  static getDerivedStateFromError(error: unknown): State {
    return { fault: getErrorMessage(error) };
  }

  override render(): ReactNode {
    if (this.state.fault === null) return this.props.children;
    return (
      <EmptyState
        icon={TriangleAlert}
        title="This could not be shown"
        actions={<Button onClick={() => location.reload()}>Reload the window</Button>}
      >
        Your requests and records are not affected. The fault was: <Text>{this.state.fault}</Text>
      </EmptyState>
    );
  }
}
