import type { webChannels } from '../../../shared/providers/web/channels.ts';
import type { ProviderModule } from '../module.ts';
import { createWeb, type Web } from './index.ts';

export const webModule: ProviderModule<Web, typeof webChannels> = {
  order: 30,
  createSource: createWeb,
  createHandlers: (getSource) => ({
    'web.hosts': () => getSource().listHosts(),
    'web.allow': ({ host, ...options }) => getSource().allowHost(host, options),
    'web.remove': ({ host }) => getSource().remove(host),
  }),
};
