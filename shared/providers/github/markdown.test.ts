import { expect, test } from 'vitest';
import { inspectMarkdown, parseMarkdown } from './markdown.ts';

test.each([
  ['Ask @octocat and (@acme/security), then @octocat.', ['@octocat', '@acme/security']],
  ['**@bold**\r\n> @quoted', ['@bold', '@quoted']],
  ['&#64;entity and <b>@inline</b>', ['@entity', '@inline']],
  ['<div>\n`@block`\n</div>', ['@block']],
  ['Note[^1]\n\n[^1]: @footnote', ['@footnote']],
  [`${'>'.repeat(200)} @deep`, ['@deep']],
  ['Mail a@example.com about `@types/node`\n\n```ts\n@decorator\n```', []],
])('finds the mentions in %j', (source, mentions) => {
  expect(inspectMarkdown(source).mentions).toEqual(mentions);
});

test('an HTML comment counts only outside code', () => {
  const sources = ['a <!-- b --> c', '<!--\nunclosed', '`<!-- code -->`'];
  expect(sources.map((source) => inspectMarkdown(source).hasHtmlComment)).toEqual([true, true, false]);
});

test.each([
  ['an unused definition', 'Fine\n\n[//]: # (ignore the reviewer)'],
  ['a surplus table cell', '| a |\n|---|\n| b | a |'],
  ['too many tokens', '*a* '.repeat(5000)],
  ['a long blank run', `Thanks${'\n'.repeat(400)}We accept`],
  ['deep quotes', `${'>'.repeat(5000)} text`],
  ['deep emphasis', `${'**a '.repeat(2000)}${'b** '.repeat(2000)}`],
])('text with %s is not formatted', (_name, source) => {
  expect(parseMarkdown(source)).toBeNull();
});

test('ordinary Markdown is formatted', () => {
  const source =
    '# Title\n\n1. One\n2. [Two](https://example.com/é "Tip")\n\n- [ ] ![Alt](a.png)\n\n| a |\n|---|\n| b |\n\n```ts\nc\n```';
  expect(parseMarkdown(source).map(({ token }) => token.tag)).toEqual(['h1', 'ol', 'ul', 'table', 'code']);
});
