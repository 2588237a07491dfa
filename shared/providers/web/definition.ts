import type { ProviderDefinition } from '../definition.ts';
import { webRead } from './capabilities.ts';
import { webChannels } from './channels.ts';
import { webDescriptor } from './descriptor.ts';

export const webDefinition = {
  order: 30,
  descriptor: webDescriptor,
  channels: webChannels,
  defaultTools: [webRead],
} satisfies ProviderDefinition;
