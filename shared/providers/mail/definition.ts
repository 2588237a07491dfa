import type { ProviderDefinition } from '../definition.ts';
import { draftCreate, emailSend } from './capabilities.ts';
import { mailChannels } from './channels.ts';
import { mailDescriptor } from './descriptor.ts';
import { messageRead, messageSearch } from './reading.ts';

export const mailDefinition = {
  order: 20,
  descriptor: mailDescriptor,
  channels: mailChannels,
  defaultTools: [emailSend, draftCreate, messageSearch, messageRead],
  inputCharacterLimits: { [emailSend.id]: null },
} satisfies ProviderDefinition;
