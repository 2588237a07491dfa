import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { runChannels } from '../../../shared/ipc/runs.ts';
import type { Host } from '../host.ts';

const WIDENING = 'widen a sandbox';

export function createRunHandlers(host: Host): Handlers<typeof runChannels> {
  const { getWorkspace } = host;
  return {
    'runs.list': () => getWorkspace().runs.listRuns(),
    'runs.unconfined-times': () => getWorkspace().runs.getUnconfinedTimes(),
    'runs.stop': ({ id }) => getWorkspace().runs.stopRun(id),
    'sandboxes.list': () => getWorkspace().runs.settings.listSandboxes(),
    async 'sandboxes.save'({ step_up, ...sandbox }, signal) {
      const authentication = await getWorkspace().stepUp.verifyProof(step_up, WIDENING, host.promptTouchId);
      signal.throwIfAborted();
      const { runs, stepUp } = getWorkspace();
      runs.settings.saveSandbox(sandbox, () => stepUp.checkWorkspaceAccess(authentication, WIDENING));
    },
  };
}
