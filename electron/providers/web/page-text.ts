import { isUtf8 } from 'node:buffer';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import sniffHtmlEncoding from 'html-encoding-sniffer';
import { WEB_LIMITS, type WebOutput } from '../../../shared/providers/web/capabilities.ts';
import { WebRefusal } from '../../../shared/providers/web/errors.ts';
import { extractHtmlText } from '../html-text.ts';
import type { Page } from './fetch-page.ts';

const MAX_TITLE_CHARACTERS = 300;
const XML_ENCODING = /^<\?xml[^>]* encoding=["']([\w-]+)/;

/** As a browser does: a byte-order mark, then the header, then the page's own declaration. */
function decodePage({ bytes, type }: Page, isHtml: boolean): string {
  const declared = type.params.get('charset') ?? '';
  const defaultEncoding = isUtf8(bytes) ? 'UTF-8' : 'windows-1252';
  const encoding = isHtml
    ? sniffHtmlEncoding(bytes, { transportLayerEncodingLabel: declared, defaultEncoding })
    : declared || (XML_ENCODING.exec(bytes.toString('latin1', 0, 100))?.[1] ?? '');
  return legacyHookDecode(bytes, normalizeEncoding(encoding) ?? defaultEncoding);
}

function truncateText(text: string, length: number): string {
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}

export async function extractPageText(page: Page, signal: AbortSignal): Promise<WebOutput> {
  const isHtml = page.type.subtype === 'html' || page.type.subtype === 'xhtml+xml';
  const source = decodePage(page, isHtml);
  if (source.slice(0, 1024).includes('\0'))
    throw new WebRefusal('not_text', 'The page holds binary data, and only text can be read.');
  const [url, limit] = [page.url.href, WEB_LIMITS.textCharacters];
  const { title, text } = isHtml
    ? await extractHtmlText(source, { limit, base: url, signal })
    : { title: '', text: source };
  return {
    url,
    title: truncateText(title, MAX_TITLE_CHARACTERS) || null,
    text: truncateText(text, limit),
    truncated: text.length > limit,
  };
}
