import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { providerChannels } from '../../../shared/providers/index.ts';
import { createProviderHandlers } from '../../providers/index.ts';
import type { Host } from '../host.ts';

/** Connects the handlers of every registered provider to the open workspace. */
export function bindProviderHandlers({
  getWorkspace,
  emit,
  chooseSavePath,
  openBrowser,
}: Pick<Host, 'getWorkspace' | 'emit' | 'chooseSavePath' | 'openBrowser'>): Handlers<
  typeof providerChannels
> {
  return createProviderHandlers(() => getWorkspace().providers, {
    readBlob: (digest) => getWorkspace().actions.readBlob(digest),
    getActionDetail: (id) => getWorkspace().gate.getDetail(id),
    reportObstacles(id, obstacles) {
      const changed = getWorkspace().gate.reportObstacles(id, obstacles);
      if (changed.length > 0) emit('actions', changed);
    },
    getInternalKind: (capability) => getWorkspace().missions.internalTools.getKind(capability),
    setInternalKind: (capability, kind) => getWorkspace().missions.internalTools.set(capability, kind),
    openBrowser,
    showUserCode: (code) => emit('user-code', code),
    chooseSavePath: (suggestedName) =>
      chooseSavePath(suggestedName, { name: 'All files', extensions: ['*'] }),
  });
}
