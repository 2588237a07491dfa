import { z } from 'zod';
import { accountInputSchema } from '../../accounts/account.ts';
import type { Capability } from '../../capabilities/capability.ts';
import { defineChannel } from '../../ipc-channel.ts';
import { isLoopbackHost } from '../../loopback.ts';
import { accountBound, defineBound, toValueList } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { createGlobType } from '../../policy/constraints/glob.ts';
import type { CapabilityDescriptor } from '../../policy/descriptor.ts';
import type { ProviderDefinition } from '../definition.ts';

const inputSchema = z.strictObject({
  account: accountInputSchema,
  channel: z.string().regex(/^[a-z0-9_-]{1,64}$/),
  text: z.string().min(1).max(4000),
});
export type PostInput = z.infer<typeof inputSchema>;
export type PostPayload = PostInput & { readonly account: string };

export const chatPost: Capability<PostInput> = {
  id: 'chat.message.post',
  label: 'Post a chat message',
  description: 'Post a message to a channel of the team chat.',
  effect: 'write',
  approval: 'ask',
  risk_class: 'external_consequence',
  external_side_effects: 'chat_message',
  input: inputSchema,
};

const channelsBound = defineBound({
  name: 'channels',
  type: createGlobType(),
  schema: patternsSchema.describe('Chat: globs for the channel'),
  selectValues: ({ channel }: Partial<PostPayload>) => toValueList(channel),
  words: { present: 'in the channels', absent: 'in any channel' },
  form: { kind: 'patterns', label: 'Channels', placeholder: 'Any, or such as builds-*' },
});

const postDescriptor: CapabilityDescriptor<Partial<PostPayload>> = {
  id: chatPost.id,
  bounds: [channelsBound, accountBound],
  extractPayloadAttributes: (payload: PostPayload) => [payload],
  clause: { verb: 'Post chat messages', isWrite: true },
};

const webhookUrlSchema = z.string().refine((text) => {
  const url = URL.parse(text);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackHost(url.hostname));
}, 'Give an https URL');

export const chatDefinition = {
  order: 70,
  descriptor: {
    capabilities: [postDescriptor],
    connection: { name: 'chat', label: 'chat' },
    requestBounds: [accountBound, channelsBound],
  },
  channels: {
    'chat.list-accounts': defineChannel(z.void()).withResult<string[]>(),
    'chat.connect': defineChannel(z.strictObject({ url: webhookUrlSchema })).withResult(),
  },
  defaultTools: [chatPost],
} satisfies ProviderDefinition;
