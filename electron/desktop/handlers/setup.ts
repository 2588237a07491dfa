import { homedir } from 'node:os';
import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { setupChannels } from '../../../shared/ipc/setup.ts';
import type { Setup } from '../../setup/index.ts';
import { SETUP_RECORD_KIND } from '../../setup/record-kind.ts';
import type { ServerImport } from '../../setup/server-import.ts';
import type { Host } from '../host.ts';

export function createSetupHandlers(host: Host): Handlers<typeof setupChannels> {
  async function loadSetup(): Promise<Setup> {
    const { Setup } = await import('../../setup/index.ts');
    const { vault, agents } = host.getWorkspace();
    const machine = { home: homedir(), platform: process.platform, env: process.env };
    return new Setup({ vault, agents, cli: host.cli, machine });
  }

  async function loadServerImport(): Promise<ServerImport> {
    const { ServerImport } = await import('../../setup/server-import.ts');
    const { vault, providers } = host.getWorkspace();
    return new ServerImport(vault, providers.mcp);
  }

  return {
    'setup.list-servers': async () => (await loadServerImport()).listSources(),
    'setup.import-servers': async ({ entries, approval }, signal) =>
      (await loadServerImport()).importServers(entries, approval, { signal, openBrowser: host.openBrowser }),
    'setup.undo-import': async ({ names }) => (await loadServerImport()).undoImport(names),
    'setup.list': async () => (await loadSetup()).listPrograms(),
    'setup.stale': async () =>
      host.getWorkspace().vault.openRecordSet(SETUP_RECORD_KIND).all().length > 0
        ? (await loadSetup()).listStalePrograms()
        : [],
    'setup.plan': async (request) => (await loadSetup()).previewSetup(request),
    'setup.apply': async ({ name, grants, ...request }) =>
      (await loadSetup()).applySetup(request, name, grants),
    'setup.plan-repair': async ({ program }) => (await loadSetup()).previewRepair(program),
    'setup.repair': async ({ program }) => (await loadSetup()).repairSetup(program),
    'setup.test': async ({ program }) => (await loadSetup()).sendTestRequest(program),
    'setup.undo': async ({ program }) => (await loadSetup()).undoSetup(program),
  };
}
