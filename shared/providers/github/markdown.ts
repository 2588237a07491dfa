/** Parses the Markdown that an agent publishes. The main process loads this module with `await import()`. */
import MarkdownIt, { type Token } from 'markdown-it';
import { findLongestBlankRun, splitAtBlankRuns } from '../../text/blank-runs.ts';

export interface MarkdownNode {
  readonly token: Token;
  readonly children: MarkdownNode[];
}

const parser = new MarkdownIt({ html: true });
// No link is ever live, so each destination is kept as it was written.
parser.validateLink = () => true;
parser.normalizeLink = parser.normalizeLinkText = (url) => url;

/** Above this count, one element for each token would block the renderer. */
const MAX_TOKEN_COUNT = 10_000;
const WORD = /[\p{L}\p{N}]+/gu;
const MENTION = /(?<![a-z\d])@[a-z\d][\w-]*(?:\/[\w-]+)?/gi;
const HTML_TYPES = new Set(['html_block', 'html_inline']);

function listTokens(source: string): Token[] {
  return parser
    .parse(source, {})
    .flatMap((token) => (token.type === 'inline' ? (token.children ?? []) : token));
}

function countWords(texts: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of texts.join(' ').match(WORD) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** The strings of `token` that its formatted view displays. */
function listDisplayedTexts(token: Token): string[] {
  const attributes = ['href', 'src', 'title'].map((name) => String(token.attrGet(name) ?? ''));
  return [token.content, token.info, ...attributes];
}

/**
 * Returns the syntax tree, or null if formatting would omit a word of `source`, as it does for an unused link
 * definition, a surplus table cell or very deep nesting. Also null above `MAX_TOKEN_COUNT`, and for a long blank
 * run, which the source view labels.
 */
export function parseMarkdown(source: string): MarkdownNode[] | null {
  const tokens = listTokens(source);
  if (tokens.length > MAX_TOKEN_COUNT || findLongestBlankRun(splitAtBlankRuns(source))) return null;
  const displayed = countWords(tokens.flatMap(listDisplayedTexts));
  if ([...countWords([source])].some(([word, count]) => (displayed.get(word) ?? 0) < count)) return null;
  const roots: MarkdownNode[] = [];
  const openLists = [roots];
  for (const token of tokens) {
    if (token.nesting === -1) {
      openLists.pop();
      continue;
    }
    const node = { token, children: [] };
    openLists.at(-1)?.push(node);
    if (token.nesting === 1) openLists.push(node.children);
    if (openLists.length > parser.options.maxNesting) return null;
  }
  return roots;
}

export interface MarkdownFindings {
  /** The users and teams that GitHub would notify, such as `@octocat` and `@acme/security`. */
  readonly mentions: readonly string[];
  readonly hasHtmlComment: boolean;
}

export function inspectMarkdown(source: string): MarkdownFindings {
  const tokens = listTokens(source);
  const html = tokens.filter(({ type }) => HTML_TYPES.has(type)).map(({ content }) => content);
  // GitHub ignores a mention in code. Where our parser drops text, GitHub's may not, so all of `source` counts.
  const texts = [
    ...tokens.filter(({ type }) => type === 'text').map(({ content }) => content),
    ...[...html, parseMarkdown(source) ? '' : source].map((text) => parser.utils.unescapeAll(text)),
  ];
  return {
    mentions: [...new Set(texts.join('\n').match(MENTION))],
    hasHtmlComment: html.some((text) => text.includes('<!--')),
  };
}
