import { expect, test } from 'vitest';
import { formatCallHeadline, truncateToLine } from './arguments.ts';

test('a headline names what is acted on before any content', () => {
  expect(formatCallHeadline('Write', { content: 'a\nb', path: '/srv/notes.md' })).toBe(
    'Write: path /srv/notes.md, content a…',
  );
});

test('a shortened line says that more follows, and never ends in a lone surrogate', () => {
  expect(truncateToLine('make\n')).toBe('make');
  expect(truncateToLine(`make${'\n'.repeat(400)}deploy`)).toBe('make…');
  expect(truncateToLine(`${'a'.repeat(79)}😀`)).toBe(`${'a'.repeat(79)}…`);
});
