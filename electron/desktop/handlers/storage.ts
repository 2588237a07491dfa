import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { storageChannels } from '../../../shared/ipc/storage.ts';
import { DAY_MS, formatIsoTimestamp } from '../../../shared/time.ts';
import { readIndexProgress } from '../../store/index-progress.ts';
import type { Host } from '../host.ts';
import { createProgressEmitter } from '../progress.ts';

export function createStorageHandlers(host: Host): Handlers<typeof storageChannels> {
  const { getWorkspace } = host;
  return {
    'history.ids': (filter) => getWorkspace().history.findIds(filter),
    'history.count': (filter) => getWorkspace().history.countMatches(filter),
    'history.erase': ({ job, ids }, signal) =>
      getWorkspace().erasure.eraseActions(ids, { signal, onProgress: createProgressEmitter(host, job) }),
    'storage.usage': () => getWorkspace().history.getUsage(),
    'storage.replaced': () => getWorkspace().erasure.replacedWorkspaces.listWorkspaces(),
    'storage.delete-replaced': ({ name }) => getWorkspace().erasure.replacedWorkspaces.deleteWorkspace(name),
    'history.index-progress': () => readIndexProgress(getWorkspace().vault.db),
    'retention.list': () => getWorkspace().retention.listRules(),
    async 'retention.preview'({ capability, days }) {
      const { history, vault } = getWorkspace();
      return (
        await history.findIds({
          capability,
          to: formatIsoTimestamp(vault.now() - days * DAY_MS),
          is_erased: false,
        })
      ).length;
    },
    'retention.set': ({ capability, days }) => getWorkspace().retention.setRule(capability, days),
  };
}
