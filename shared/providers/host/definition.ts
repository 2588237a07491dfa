import { LIMITS } from '../../limits.ts';
import type { ProviderDefinition } from '../definition.ts';
import { hostCommand, hostFileEdit } from './capabilities.ts';
import { hostChannels } from './channels.ts';
import { hostDescriptor } from './descriptor.ts';

export const hostDefinition = {
  order: 50,
  descriptor: hostDescriptor,
  channels: hostChannels,
  defaultTools: [],
  inputCharacterLimits: { [hostCommand.id]: LIMITS.commandCharacters, [hostFileEdit.id]: null },
} satisfies ProviderDefinition;
