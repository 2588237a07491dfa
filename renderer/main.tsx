import './ui/tokens.css';
import './ui/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { subscribeToChanges, queryClient } from './bridge.ts';
import { subscribeToCommands } from './commands.ts';
import { subscribeToWorkspace } from './shell/workspace-subscription.ts';
import { Shell } from './shell/shell.tsx';
import { ErrorBoundary, Toasts } from './ui/index.ts';
import { ignoreRepeatedPresses } from './ui/repeated-presses.ts';
import { interceptStrayKeys } from './ui/stray-keys.ts';
import { WorkspaceGate } from './workspace/workspace-gate.tsx';

/** After the first screen, and before the first click on any of the screens that need the providers' schemas. */
const PRELOAD_DELAY_MS = 700;

const root = document.getElementById('root');
if (!root) throw new Error('index.html has no root element');

// A font is otherwise decoded after the first layout that needs it, which then has to be repeated.
void document.fonts.load('1em "Inter Variable"', 'a');
subscribeToChanges();
subscribeToWorkspace();
subscribeToCommands();
ignoreRepeatedPresses();
interceptStrayKeys();
setTimeout(() => requestIdleCallback(() => void import('../shared/providers/index.ts')), PRELOAD_DELAY_MS);

createRoot(root).render(
  <QueryClientProvider client={queryClient}>
    <ErrorBoundary>
      <WorkspaceGate>
        <Shell />
      </WorkspaceGate>
    </ErrorBoundary>
    <Toasts />
  </QueryClientProvider>,
);
