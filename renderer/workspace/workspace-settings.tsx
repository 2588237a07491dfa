import './workspace-settings.css';
import type { ReactNode } from 'react';
import { BackupCard } from './backup-card.tsx';
import { CustodyCard } from './custody-card.tsx';
import { KeysCard } from './keys-card.tsx';

export function WorkspaceSettings(): ReactNode {
  return (
    <>
      <KeysCard />
      <BackupCard />
      <CustodyCard />
    </>
  );
}
