import { expect, test } from 'vitest';
import { z } from 'zod';
import { openTestVault } from '../custody/testing/vault.ts';
import { parseActionRecord } from './action-schema.ts';
import { openNotes } from './notes.ts';
import { parseStoredJson } from './stored-json.ts';

const schema = z.object({ count: z.number(), name: z.string() });
const storeAltered = expect.objectContaining({ code: 'store_altered' });

test('a parsed value keeps its member order and its unknown members', () => {
  const text = '{"name":"a","later":[1],"count":2}';
  expect(JSON.stringify(parseStoredJson(schema, text, 'A record'))).toBe(text);
});

test.each(['{"name":"hunter2","count":"hunter2"}', '{"name":hunter2}', 'null'])(
  '%s is refused without being quoted',
  (text) => {
    expect(() => parseStoredJson(schema, text, 'A record')).toThrow(
      expect.objectContaining({ code: 'store_altered', message: expect.not.stringContaining('hunter2') }),
    );
  },
);

test.each([null, '', '{', '{"id":"exec-1","status":"completed"}'])(
  'the action record %j reads as damaged',
  (text) => {
    expect(parseActionRecord(text)).toBeNull();
  },
);

test('records, connections and notes that do not match their schema are refused', async () => {
  const vault = await openTestVault();
  vault.openRecordSet('sample').put('id', { name: 1 });
  vault.openConnection('sample').save('account', { name: 1 });
  openNotes(vault.db, 'sample', z.any()).set('key', { name: 1 });
  expect(vault.openRecordSet('sample').get('id')).toEqual({ name: 1 });
  expect(() => vault.openRecordSet('sample', schema).all()).toThrow(storeAltered);
  expect(() => vault.openConnection('sample', schema).get()).toThrow(storeAltered);
  expect(() => openNotes(vault.db, 'sample', schema).get('key')).toThrow(storeAltered);
});

test('a record or a secret that does not match its schema is not written', async () => {
  const vault = await openTestVault();
  const [records, connection] = [
    vault.openRecordSet('sample', schema),
    vault.openConnection('sample', schema),
  ];
  expect(() => records.put('id', { name: 'a' })).toThrow(storeAltered);
  expect(() => connection.save('account', { name: 'a' })).toThrow(storeAltered);
  expect([records.get('id'), connection.get()]).toEqual([undefined, undefined]);
});
