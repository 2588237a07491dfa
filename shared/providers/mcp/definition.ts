import type { ProviderDefinition } from '../definition.ts';
import { mcpChannels } from './channels.ts';
import { mcpDescriptor } from './descriptor.ts';

export const mcpDefinition = {
  order: 40,
  descriptor: mcpDescriptor,
  channels: mcpChannels,
  defaultTools: [],
} satisfies ProviderDefinition;
