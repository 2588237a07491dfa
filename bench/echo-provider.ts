import { z } from 'zod';
import type { Provider, ProviderSource } from '../electron/providers/provider.ts';

type Text = { readonly text: string };

export const ECHO_CAPABILITY = 'bench.echo';

const echo: Provider<Text, Text> = {
  capability: {
    id: ECHO_CAPABILITY,
    label: 'Echo',
    description: 'A write that asks, and whose effect takes no time.',
    effect: 'write',
    approval: 'ask',
    risk_class: 'external_consequence',
    external_side_effects: 'none',
    input: z.strictObject({ text: z.string() }),
  },
  prepare: (payload) => ({ payload }),
  describe: (payload) => ({ title: 'Echo', target: 'echo', effect: payload }),
  getSearchText: ({ text }) => text,
  execute: () => ({ kind: 'confirmed', signal: 'echoed', result: { summary: 'Echoed.' } }),
};

export const echoProvider: ProviderSource = { listProviders: () => [echo] };
