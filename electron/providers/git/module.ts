import { join } from 'node:path';
import { gitPush } from '../../../shared/providers/git/capabilities.ts';
import type { gitDefinition } from '../../../shared/providers/git/definition.ts';
import type { ProviderModule } from '../module.ts';
import type { Ports } from '../ports.ts';
import type { ProviderSource } from '../provider.ts';
import { createFetchProvider } from './fetch.ts';
import { GitHosts } from './hosts.ts';
import { ObjectCaches } from './object-cache.ts';
import { listProjectRemotes } from './project-remotes.ts';
import { PushReceiver } from './push-receiver.ts';
import { createPushProvider, type GitServices } from './push.ts';
import { Quarantine } from './quarantine.ts';
import { createReviewHandlers } from './review/handlers.ts';
import { gitRoutes } from './routes.ts';
import { SpareRepositories } from './spare-repositories.ts';

export type Git = GitServices & ProviderSource;

function createGit({ accounts, workspaceDirectory, now }: Ports): Git {
  const hosts = new GitHosts(accounts);
  const quarantine = new Quarantine(join(workspaceDirectory, 'git', 'quarantine'));
  const caches = new ObjectCaches(join(workspaceDirectory, 'git', 'cache'));
  const spares = new SpareRepositories(quarantine);
  const services = {
    hosts,
    quarantine,
    caches,
    spares,
    receiver: new PushReceiver(quarantine, caches, spares),
    now,
  };
  const providers = [createFetchProvider(hosts), createPushProvider(services)];
  return {
    ...services,
    listProviders: () => providers,
    onOpened(openActions) {
      quarantine.removeLeftovers(openActions);
      caches.removeIdleCaches(now());
    },
    onActionChanged(action) {
      if (action.capability !== gitPush.id) return;
      quarantine.onActionChanged(action);
      if (!action.erased_at || !action.repository) return;
      caches.discardRepository(action.repository);
      void spares.removeAll();
    },
    async close() {
      await caches.waitUntilIdle();
      await spares.removeAll();
    },
  };
}

export const gitModule: ProviderModule<Git, typeof gitDefinition.channels> = {
  order: 45,
  createSource: createGit,
  routes: gitRoutes,
  createHandlers: (getSource, ports) => ({
    ...createReviewHandlers(ports),
    'git.project-remotes': ({ project }) => listProjectRemotes(getSource().hosts, project),
    'git.hosts': () => getSource().hosts.listHosts(),
    'git.connect': (settings) => getSource().hosts.connectHost(settings),
    'git.disconnect': ({ id }) => getSource().hosts.disconnectHost(id),
  }),
};
