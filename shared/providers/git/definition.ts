import type { ProviderDefinition } from '../definition.ts';
import { gitChannels } from './channels.ts';
import { gitDescriptor } from './descriptor.ts';
import { reviewChannels } from './review-channels.ts';

export const gitDefinition = {
  order: 15,
  descriptor: gitDescriptor,
  channels: { ...gitChannels, ...reviewChannels },
  defaultTools: [],
} satisfies ProviderDefinition;
