import type { hostChannels } from '../../../shared/providers/host/channels.ts';
import type { ProviderModule } from '../module.ts';
import { createHostCapabilities, type HostCapabilities } from './index.ts';

export const hostModule: ProviderModule<HostCapabilities, typeof hostChannels> = {
  order: 110,
  createSource: createHostCapabilities,
  createHandlers: (getSource, { setInternalKind }) => ({
    'classes.list': () => getSource().listDeclared(),
    'classes.declare': (declared) => getSource().declareCapability(declared),
    'classes.update': (declared) => getSource().updateCapability(declared),
    'classes.remove'({ id }) {
      setInternalKind(id, null);
      getSource().remove(id);
    },
  }),
};
