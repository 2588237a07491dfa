import {
  Bot,
  History,
  Inbox,
  ListChecks,
  Plug,
  Scale,
  Settings,
  ShieldCheck,
  Target,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Screen } from '../../shared/ipc/contract.ts';
import { InboxScreen } from '../inbox/inbox-screen.tsx';
import { createLazyComponent } from '../ui/index.ts';

interface ScreenEntry {
  readonly screen: Screen;
  readonly label: string;
  readonly icon: LucideIcon;
  readonly View: ComponentType;
}

/** In the sidebar's order, which is also that of their shortcuts. */
export const SCREENS: readonly ScreenEntry[] = [
  { screen: 'inbox', label: 'Inbox', icon: Inbox, View: InboxScreen },
  {
    screen: 'missions',
    label: 'Missions',
    icon: Target,
    View: createLazyComponent(async () => (await import('../missions/missions-screen.tsx')).MissionsScreen),
  },
  {
    screen: 'history',
    label: 'History',
    icon: History,
    View: createLazyComponent(async () => (await import('../history/history-screen.tsx')).HistoryScreen),
  },
  {
    screen: 'rules',
    label: 'Rules',
    icon: Scale,
    View: createLazyComponent(async () => (await import('../rules/rules-screen.tsx')).RulesScreen),
  },
  {
    screen: 'work',
    label: 'Plans and tasks',
    icon: ListChecks,
    View: createLazyComponent(async () => (await import('../providers/local/work-screen.tsx')).WorkScreen),
  },
  {
    screen: 'agents',
    label: 'Agents',
    icon: Bot,
    View: createLazyComponent(async () => (await import('../agents/agents-screen.tsx')).AgentsScreen),
  },
  {
    screen: 'connections',
    label: 'Connections',
    icon: Plug,
    View: createLazyComponent(async () =>
      (await import('../connections/connections-screen.tsx')).loadConnectionsScreen(),
    ),
  },
  {
    screen: 'verify',
    label: 'Verify',
    icon: ShieldCheck,
    View: createLazyComponent(async () => (await import('../evidence/verify-screen.tsx')).VerifyScreen),
  },
  {
    screen: 'settings',
    label: 'Settings',
    icon: Settings,
    View: createLazyComponent(async () => (await import('../settings/settings-screen.tsx')).SettingsScreen),
  },
];
