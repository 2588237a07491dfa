import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { sessionChannels } from '../../../shared/ipc/sessions.ts';
import type { Host } from '../host.ts';

export function createSessionHandlers({ getWorkspace }: Host): Handlers<typeof sessionChannels> {
  return {
    'sessions.list': () => getWorkspace().sessions.listSessions(),
    'sessions.detail': ({ key }) => getWorkspace().sessions.getSession(key),
    'sessions.set-status': ({ key, status }) => getWorkspace().sessions.setStatus(key, status),
    'sessions.bind': ({ key, mission_id }) => getWorkspace().sessions.bindMission(key, mission_id),
    'history.location': ({ id }) => getWorkspace().history.getLocation(id),
    'history.projects': () => getWorkspace().history.listProjects(),
    'history.totals': (period) => getWorkspace().history.getTotals(period),
  };
}
