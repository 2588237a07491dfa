import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { NoticeBatcher, type Notice } from './notices.ts';

let displayedNotices: Notice[];
let notices: NoticeBatcher;
const createArrival = (id: string, agent_name = 'Mailer') => ({
  kind: 'action' as const,
  id,
  title: `Send ${id}`,
  agent_name,
});

beforeEach(() => {
  vi.useFakeTimers();
  displayedNotices = [];
  notices = new NoticeBatcher((notice) => displayedNotices.push(notice));
});
afterEach(() => vi.useRealTimers());

test('one request is named, and its notice opens it', () => {
  notices.add(createArrival('a'));
  vi.runAllTimers();
  expect(displayedNotices).toEqual([
    { title: 'A request awaits you', body: 'Mailer: Send a', opens: { screen: 'inbox', id: 'a' } },
  ]);
});

test('forty requests at once make one notice', () => {
  for (let index = 0; index < 40; index += 1) notices.add(createArrival(`r${index}`, `Agent ${index % 5}`));
  vi.runAllTimers();
  expect(displayedNotices).toMatchObject([
    {
      title: '40 new requests await you',
      body: 'From Agent 0, Agent 1, Agent 2 and 2 more',
      opens: { id: 'r0' },
    },
  ]);
});

test('an agent in a slow loop gets one notice a minute, each counting all so far', () => {
  for (let second = 0; second < 100; second += 2) {
    notices.add(createArrival(`r${second}`));
    vi.advanceTimersByTime(2000);
  }
  vi.runAllTimers();
  expect(displayedNotices.map(({ title }) => title)).toEqual([
    'A request awaits you',
    '31 new requests await you',
    '50 new requests await you',
  ]);
});

test('what the principal has seen is not announced', () => {
  notices.add(createArrival('seen'));
  notices.clear();
  notices.add(createArrival('new'));
  vi.runAllTimers();
  expect(displayedNotices.map(({ body }) => body)).toEqual(['Mailer: Send new']);
});

test('hidden characters are marked in a notice', () => {
  notices.add({ ...createArrival('rel\u200bease'), agent_name: 'bot\u202e7' });
  vi.runAllTimers();
  expect(displayedNotices[0]?.body).toMatch(/bot.*202E.*7: Send rel.*200B.*ease/);
  expect(displayedNotices[0]?.body).not.toMatch(/[\u200b\u202e]/);
});
