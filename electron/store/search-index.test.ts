import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from './migrate.ts';
import { SearchIndex } from './search-index.ts';

const word = fc.string({
  unit: fc.constantFrom('a', 'b', '1', 'z'),
  minLength: 1,
  maxLength: 40,
  size: 'medium',
});
const write = fc.record({ seq: fc.integer({ min: 1, max: 12 }), words: fc.array(word, { maxLength: 8 }) });

test('after any rewrites, every prefix of a word or of a run of words finds exactly the documents that have it', async () => {
  const db = await openDatabase(':memory:', new Uint8Array(32));
  onTestFinished(() => db.close());
  const index = new SearchIndex(db);
  const documents = new Map<number, string>();
  const writes = await fc.sample(write, { seed: 1, numRuns: 200 });
  for (const [step, { seq, words }] of writes.entries()) {
    db.transaction(() => index.writeDocument(seq, words.join('/')));
    documents.set(seq, `/${words.join('/')}`);
    const earlier = writes[Math.max(step - (step % 20), 0)].words.slice(step % 3).join('/');
    for (let length = 1; length <= Math.min(earlier.length, 45); length += 1) {
      const term = earlier.slice(0, length).replace(/\/$/, '');
      const query = index.parseQuery([term])!;
      const found = db
        .all('SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC', query.expression)
        .map(({ rowid }) => rowid)
        .filter((rowid) => index.matchesPhrases(rowid, query));
      const expected = [...documents].filter(([, text]) => text.includes(`/${term}`)).map(([rowid]) => rowid);
      expect(found, term).toEqual(expected.toSorted((a, b) => b - a));
    }
  }
  for (const seq of documents.keys()) index.writeDocument(seq, '');
  db.exec('CREATE VIRTUAL TABLE temp.tokens USING fts5vocab (main, search, row)');
  expect(db.all('SELECT term FROM tokens')).toEqual([]);
  expect(db.get('PRAGMA integrity_check')).toEqual({ integrity_check: 'ok' });
});
