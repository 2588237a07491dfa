import type { ProviderDefinition } from '../definition.ts';
import { planPrepare, taskUpdate } from './capabilities.ts';
import { localChannels } from './channels.ts';
import { localDescriptor } from './descriptor.ts';

export const localDefinition = {
  order: 60,
  descriptor: localDescriptor,
  channels: localChannels,
  defaultTools: [planPrepare, taskUpdate],
} satisfies ProviderDefinition;
