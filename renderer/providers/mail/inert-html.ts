/** Sanitises an agent's HTML for rendering. */
import createPurifier from 'dompurify';
import { parseContentId } from '../../../shared/providers/mail/html-inspection.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';

const HEAD = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:">
<style>
  html { background: #fff; color: #1b1d24; color-scheme: light; }
  body { margin: 12px; font: 13px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
  a[title] { color: #3a4fc4; text-decoration: underline; }
  img { max-width: 100%; }
</style>`;

/** Such as Word's `<o:p>`. They do nothing, and mail programs draw their text. */
function findUnknownTags(source: Document): string[] {
  const unknown = Array.from(source.querySelectorAll('*')).filter(
    (element) =>
      element instanceof HTMLUnknownElement ||
      (element instanceof HTMLElement && element.localName.includes('-')),
  );
  return [...new Set(unknown.map(({ localName }) => localName))];
}

function listTextNodes(root: Element): Text[] {
  const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode())
    if (!walker.currentNode.parentElement?.closest('style')) nodes.push(walker.currentNode as Text);
  return nodes;
}

/** Returns a page for a frame that is sandboxed without scripts. `imageUrls` has blob URLs, by Content-ID. */
export function toInertHtml(html: string, imageUrls: ReadonlyMap<string, string>): string {
  // With everything inside the body, the style sheets of the head are kept.
  const markup = `<body>${html}`;
  const source = new DOMParser().parseFromString(markup, 'text/html');
  const root = createPurifier(window).sanitize(markup, {
    USE_PROFILES: { html: true },
    ADD_TAGS: findUnknownTags(source),
    FORBID_TAGS: ['title', 'template', 'audio', 'video', 'select', 'textarea'],
    FORBID_ATTR: ['href', 'action', 'srcset', 'background'],
    KEEP_CONTENT: false,
    WHOLE_DOCUMENT: true,
    RETURN_DOM: true,
  }) as Element;

  for (const node of listTextNodes(root)) node.data = markHiddenCharacters(node.data);
  for (const anchor of root.querySelectorAll('a')) anchor.title = 'Its target is listed below';
  for (const image of root.querySelectorAll('img:not([src^="data:"])')) {
    const url = imageUrls.get(parseContentId(image.getAttribute('src') ?? '') ?? '');
    if (url) image.setAttribute('src', url);
    else image.removeAttribute('src');
    image.setAttribute('alt', `[picture] ${markHiddenCharacters(image.getAttribute('alt') ?? '')}`);
  }
  for (const control of root.querySelectorAll('input, button')) control.setAttribute('disabled', '');
  return `<!doctype html><html lang="">${HEAD}${root.querySelector('body')?.outerHTML ?? ''}`;
}
