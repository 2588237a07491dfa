import { vi } from 'vitest';
import type { ContractEntries } from '../../testing/contract.ts';
import { DRAFT, QUOTE, SEND, startMailHarness } from './harness.ts';

async function startFixture() {
  const { app, servers, settings } = await startMailHarness();
  return {
    app,
    input: QUOTE,
    secrets: [settings.password],
    countCalls: () => servers.accepted.length + servers.folders.Drafts.listUids().length,
    loseReply: () => void (servers.faults.drop = 'after_body'),
    bounds: {
      recipients: ['*@client.example', '*@other.example'],
      account: [settings.address, 'other@practice.example'],
    },
  };
}

async function startReadingFixture(input: object) {
  const { app, servers, settings } = await startMailHarness();
  const readMessage = vi.spyOn(servers.folders.INBOX, 'readMessage');
  return {
    app,
    input,
    secrets: [settings.password],
    countCalls: () => readMessage.mock.calls.length,
    countWrites: () => servers.accepted.length,
    loseReply: () => void (servers.faults.drop = 'fetch'),
    bounds: {
      mailboxes: ['INBOX', 'Sent'],
      senders: ['*@client.example', '*@other.example'],
      account: [settings.address, 'other@practice.example'],
    },
  };
}

export const contractEntries: ContractEntries = {
  [SEND]: startFixture,
  [DRAFT]: startFixture,
  'email.message.search': () => startReadingFixture({ from: 'dana@client.example', mailbox: 'inbox' }),
  'email.message.read': () => startReadingFixture({ message_id: '<m2@client.example>' }),
};
