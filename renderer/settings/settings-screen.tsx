import type { ReactNode } from 'react';
import { navigateTo, useRoute } from '../navigation.ts';
import { Page, Tabs } from '../ui/index.ts';
import { WorkspaceSettings } from '../workspace/workspace-settings.tsx';
import { GeneralSettings } from './general-settings.tsx';
import { PassphraseCard } from './passphrase-card.tsx';
import { PoliciesCard } from './policies-card.tsx';
import { ReplacedWorkspacesCard } from './replaced-workspaces-card.tsx';
import { StorageCard } from './storage-card.tsx';

const TABS = [
  { value: 'general', label: 'General' },
  { value: 'approvals', label: 'Policies' },
  { value: 'storage', label: 'Storage' },
  { value: 'workspace', label: 'Keys and backup' },
] as const;

export function SettingsScreen(): ReactNode {
  const { id } = useRoute();
  const tab = TABS.find(({ value }) => value === id)?.value ?? 'general';
  return (
    <Page title="Settings">
      <Tabs label="Settings" value={tab} options={TABS} onChange={(value) => navigateTo('settings', value)}>
        <div className="stack">
          {tab === 'general' && <GeneralSettings />}
          {tab === 'approvals' && (
            <>
              <PassphraseCard />
              <PoliciesCard />
            </>
          )}
          {tab === 'storage' && (
            <>
              <ReplacedWorkspacesCard />
              <StorageCard />
            </>
          )}
          {tab === 'workspace' && <WorkspaceSettings />}
        </div>
      </Tabs>
    </Page>
  );
}
