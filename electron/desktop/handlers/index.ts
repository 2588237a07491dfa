import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { channels } from '../../../shared/ipc/contract.ts';
import type { Host } from '../host.ts';
import type { LaunchOptions } from '../launch.ts';
import type { Notifier } from '../notifications.ts';
import type { PreferenceStore } from '../preferences.ts';
import { createAccountHandlers } from './accounts.ts';
import { createActionHandlers } from './actions.ts';
import { createAgentHandlers } from './agents.ts';
import { createDesktopHandlers } from './desktop.ts';
import { createEvidenceHandlers } from './evidence.ts';
import { createMissionHandlers } from './missions.ts';
import { bindProviderHandlers } from './providers.ts';
import { createRuleHandlers } from './rules.ts';
import { createRunHandlers } from './runs.ts';
import { createSessionHandlers } from './sessions.ts';
import { createStorageHandlers } from './storage.ts';
import { createSetupHandlers } from './setup.ts';
import { createWorkspaceHandlers } from './workspace.ts';

export function createAllHandlers(
  host: Host,
  launch: LaunchOptions,
  preferences: PreferenceStore,
  notifier: Notifier,
): Handlers<typeof channels> {
  return {
    ...createAccountHandlers(host),
    ...createActionHandlers(host),
    ...createAgentHandlers(host),
    ...createDesktopHandlers(host, launch, preferences, notifier),
    ...createEvidenceHandlers(host),
    ...createMissionHandlers(host),
    ...bindProviderHandlers(host),
    ...createRuleHandlers(host),
    ...createRunHandlers(host),
    ...createSessionHandlers(host),
    ...createStorageHandlers(host),
    ...createSetupHandlers(host),
    ...createWorkspaceHandlers(host),
  };
}
