import type { localChannels } from '../../../shared/providers/local/channels.ts';
import type { ProviderModule } from '../module.ts';
import { createLocalWork, type LocalWork } from './index.ts';

export const localModule: ProviderModule<LocalWork, typeof localChannels> = {
  order: 10,
  createSource: createLocalWork,
  createHandlers: (getSource) => ({
    'work.list': (limits) => getSource().listLatest(limits),
  }),
};
