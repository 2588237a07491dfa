import './shell.css';
import type { ReactNode } from 'react';
import { InboxSync } from '../inbox/inbox-store.ts';
import { useUnsettled } from '../inbox/unsettled.ts';
import { AgentBanners } from '../agents/agent-banners.tsx';
import { useRoute } from '../navigation.ts';
import { PROVIDER_VIEWS } from '../providers/index.ts';
import { useStore } from '../store.ts';
import { createLazyComponent, ErrorBoundary, useShortcut } from '../ui/index.ts';
import { HoldBanner } from '../workspace/hold-banner.tsx';
import { closeCommandDialog, commandDialog, runCommand } from '../commands.ts';
import { PauseBanner } from './pause-banner.tsx';
import { SCREENS } from './screens.ts';
import { Sidebar } from './sidebar.tsx';

const ShortcutSheet = createLazyComponent(async () => (await import('./shortcut-sheet.tsx')).ShortcutSheet);
const ExportDialog = createLazyComponent(
  async () => (await import('../history/export-dialog.tsx')).ExportDialog,
);

export function Shell(): ReactNode {
  const { screen } = useRoute();
  const dialog = useStore(commandDialog);
  const { actions, error } = useUnsettled();
  useShortcut('?', () => runCommand('shortcuts'));
  useShortcut('/', () => runCommand('search'));

  // The first render would delay the requests for the oldest action and its preview, which follow this response.
  if (!actions && !error) return null;

  const View = SCREENS.find((entry) => entry.screen === screen)?.View;
  return (
    <div className="shell">
      <InboxSync />
      <Sidebar onShortcuts={() => runCommand('shortcuts')} />
      <main>
        <HoldBanner />
        <PauseBanner />
        {screen !== 'agents' && <AgentBanners />}
        {PROVIDER_VIEWS.map(({ Banner, order }) => Banner && <Banner key={order} />)}
        <ErrorBoundary key={screen}>{View && <View />}</ErrorBoundary>
        {dialog === 'shortcuts' && <ShortcutSheet onClose={closeCommandDialog} />}
        {/* History renders its own export dialog, with its selection. */}
        {dialog === 'export' && screen !== 'history' && <ExportDialog onClose={closeCommandDialog} />}
      </main>
    </div>
  );
}
