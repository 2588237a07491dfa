import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { getLogFilePath, openLog } from './log-file.ts';

function createLogPath() {
  const home = mkdtempSync(join(tmpdir(), 'countersign-log-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return getLogFilePath(home);
}

test('each event is one line of JSON, whatever its fields hold', () => {
  const file = createLogPath();
  openLog(file)('first', { code: 'a\nb' });
  openLog(file)('second');
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { event: 'first', code: 'a\nb' },
    { event: 'second' },
  ]);
});

test('the log never grows past two files', () => {
  const file = createLogPath();
  const log = openLog(file);
  for (let line = 0; line < 100; line += 1) log('large', { filler: 'x'.repeat(100_000) });
  expect(readdirSync(dirname(file)).sort()).toEqual(['countersign.log', 'countersign.log.1']);
  expect(statSync(`${file}.1`).size).toBeLessThan(2_300_000);
});

test('a log that cannot be written fails nothing', () => {
  const file = createLogPath();
  const log = openLog(file);
  rmSync(dirname(file), { recursive: true });
  expect(() => log('lost')).not.toThrow();
});
