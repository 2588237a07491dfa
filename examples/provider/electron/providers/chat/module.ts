import { z } from 'zod';
import {
  chatPost,
  type chatDefinition,
  type PostInput,
  type PostPayload,
} from '../../../shared/providers/chat/definition.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import type { ProviderModule } from '../module.ts';
import type { Ports } from '../ports.ts';
import type { Provider, ProviderSource } from '../provider.ts';

const TIMEOUT_MS = 30_000;

interface Chat extends ProviderSource {
  listAccountNames(): string[];
  connect(url: string): void;
}

function createChat({ accounts }: Ports): Chat {
  /** An account's name is its host, and its secret is the webhook URL. */
  function requireWebhook(name = ''): { account: string; url: string } {
    const info = accounts.findAccount('chat', name);
    const url = info && accounts.getSecret(info.id, z.string());
    if (!url) throw new Refusal('not_connected', 'No chat webhook is connected.');
    return { account: info.name, url };
  }

  const post: Provider<PostInput, PostPayload> = {
    capability: chatPost,
    prepare: (input) => ({ payload: { ...input, account: requireWebhook(input.account).account } }),
    describe: (payload) => ({
      title: `Post to #${payload.channel}`,
      target: payload.channel,
      effect: payload,
    }),
    getSearchText: ({ text }) => text,
    async execute({ account, channel, text }) {
      const response = await fetchOutbound(requireWebhook(account).url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ channel, text }),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      if (response.ok) return { kind: 'confirmed', signal: 'message_posted', result: { summary: 'Posted.' } };
      // After a 5xx status the server may still have posted the message.
      const kind = response.status < 500 ? 'no_effect' : 'unknown';
      return { kind, code: 'http_error', message: `The webhook answered with status ${response.status}.` };
    },
  };
  return {
    listProviders: () => [post],
    listAccountNames: () => accounts.listAccounts('chat').map(({ name }) => name),
    connect: (url) => void accounts.saveAccount('chat', new URL(url).host, url),
  };
}

export const chatModule: ProviderModule<Chat, typeof chatDefinition.channels> = {
  order: 50,
  createSource: createChat,
  createHandlers: (getSource) => ({
    'chat.list-accounts': () => getSource().listAccountNames(),
    'chat.connect': ({ url }) => getSource().connect(url),
  }),
};
