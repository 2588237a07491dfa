/**
 * Extracts the text of untrusted HTML, without indentation, in one pass that stops at the limit, because
 * converters that indent nested blocks take minutes on a few hundred kilobytes of crafted input.
 */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Parser, type Handler } from 'htmlparser2';
import { Refusal } from '../../shared/refusal.ts';

const MAX_DEPTH = 1000;
const CHUNK_CHARACTERS = 32 * 1024;

const SKIPPED_ELEMENT = /^(script|style|svg|template|iframe|select)$/;
const PARAGRAPH_ELEMENT = /^(p|h[1-6]|blockquote|pre|table|ul|ol|dl|hr|article|section|figure)$/;
const LINE_ELEMENT =
  /^(div|li|tr|dt|dd|caption|figcaption|header|footer|main|nav|aside|form|address|details|summary)$/;

interface OpenElement {
  readonly name: string;
  readonly isSkipped: boolean;
  readonly preformatted: boolean;
  readonly href: string | undefined;
}

class TextWriter implements Partial<Handler> {
  title = '';
  text = '';
  readonly #documentUrl: string | undefined;
  /** From the first `<base>`. */
  #base: string | undefined;
  readonly #limit: number;
  readonly #openElements: OpenElement[] = [];
  /** The whitespace to write before the next text. Of several consecutive breaks, the longest applies. */
  #separator = '';

  constructor(limit: number, base: string | undefined) {
    this.#limit = limit;
    this.#documentUrl = base;
  }

  get isFull(): boolean {
    return this.text.length > this.#limit;
  }

  onopentag(name: string, attributes: Record<string, string>): void {
    if (this.#openElements.length >= MAX_DEPTH)
      throw new Refusal('too_deep', `The HTML nests elements more than ${MAX_DEPTH} deep.`);
    const parent = this.#openElements.at(-1);
    const isSkipped = Boolean(parent?.isSkipped) || SKIPPED_ELEMENT.test(name) || 'hidden' in attributes;
    const href = name === 'a' ? attributes['href'] : undefined;
    this.#openElements.push({
      name,
      isSkipped,
      href,
      preformatted: Boolean(parent?.preformatted) || name === 'pre',
    });
    if (isSkipped) return;
    if (name === 'base' && attributes['href']) this.#base ??= this.#resolveUrl(attributes['href']);
    this.#addBreak(name);
    if (name === 'br') this.#separator = this.#separator.startsWith('\n') ? '\n\n' : '\n';
    if (name === 'li') this.#writeText('-', ' ');
  }

  ontext(text: string): void {
    const parent = this.#openElements.at(-1);
    if (parent?.isSkipped) return;
    if (parent?.name === 'title') this.title += text;
    else if (parent?.preformatted) this.#writeText(text, '');
    else {
      if (/^\s/.test(text)) this.#separator ||= ' ';
      if (text.trim()) this.#writeText(text.trim().replaceAll(/\s+/g, ' '), /\s$/.test(text) ? ' ' : '');
    }
  }

  onclosetag(): void {
    const closed = this.#openElements.pop();
    if (!closed || closed.isSkipped || this.isFull) return;
    const { name, href } = closed;
    const link = href && !href.startsWith('#') && this.#resolveUrl(href);
    if (link) {
      this.#separator ||= ' ';
      this.#writeText(`[${link}]`, '');
    }
    if (name === 'td' || name === 'th') this.#writeText(this.#separator ? '|' : ' |', ' ');
    this.#addBreak(name);
  }

  #resolveUrl(href: string): string | undefined {
    return URL.parse(href, this.#base ?? this.#documentUrl)?.href;
  }

  #addBreak(name: string): void {
    if (PARAGRAPH_ELEMENT.test(name)) this.#separator = '\n\n';
    else if (LINE_ELEMENT.test(name) && this.#separator !== '\n\n') this.#separator = '\n';
  }

  #writeText(words: string, nextSeparator: string): void {
    if (!this.isFull) this.text += (this.text && this.#separator) + words;
    this.#separator = nextSeparator;
  }
}

/** `text` exceeds `limit` only if the page's text does. Yields to the event loop between chunks. */
export async function extractHtmlText(
  html: string,
  { limit, base, signal }: { readonly limit: number; readonly base?: string; readonly signal?: AbortSignal },
): Promise<{ title: string; text: string }> {
  const writer = new TextWriter(limit, base);
  const parser = new Parser(writer);
  for (let start = 0; start < html.length && !writer.isFull; start += CHUNK_CHARACTERS) {
    parser.write(html.slice(start, start + CHUNK_CHARACTERS));
    await nextTurn(undefined, { signal });
  }
  parser.end();
  return { title: writer.title.replaceAll(/\s+/g, ' ').trim(), text: writer.text };
}
