/** Finds what an HTML body hides, links to, loads and runs. */
import { selectAll } from 'css-select';
import { hasChildren, isComment, isTag, isText, type AnyNode, type Element } from 'domhandler';
import type { Steps } from '../../../../shared/diff/steps.ts';
import type { HtmlInspection } from '../../../../shared/providers/mail/html-inspection.ts';
import { runStepsAsync } from '../../../steps-async.ts';
import { Cascade } from './cascade.ts';
import { inspectLink } from './links.ts';
import { HtmlBudget, HtmlLimitError, parseHtml } from './parse.ts';
import { computeTextStyle, isLegible, ROOT_STYLE, type TextStyle } from './visibility.ts';

/** Their text is not part of the message. Word keeps its settings in `xml`. */
const METADATA_ELEMENT = /^(title|style|script|xml|desc)$/;
const BLOCK_ELEMENT =
  /^(address|article|aside|blockquote|br|button|caption|center|d[dlt]|details|div|fig\w+|footer|form|h[1-6r]|header|img|li|main|nav|[ou]l|p|pre|section|summary|t[dhr]|table)$/;
const ACTIVE_ELEMENTS: ReadonlyMap<string, string> = new Map([
  ['script', 'a script'],
  ['iframe', 'a frame'],
  ['frame', 'a frame'],
  ['object', 'an embedded object'],
  ['embed', 'an embedded object'],
]);
const CSS_URL = /(?:url\(|@import\s(?!\s*url\())\s*["']?([^\s"')]+)/gi;
/** Outlook draws the content of these comments. */
const CONDITIONAL_COMMENT = /^\[if\b[^\]]*\]>(.*)/is;
const HAS_WORD = /[\p{L}\p{N}]/u;

interface Anchor {
  readonly href: string;
  readonly textParts: string[];
}

interface Scope {
  readonly cascade: Cascade;
  readonly style: TextStyle;
  readonly anchor: Anchor | null;
  /** Receives the legible text. */
  readonly textParts: string[];
}

function collapseSpaces(text: string): string {
  return text.replaceAll(/\s+/g, ' ').trim();
}

class HtmlInspector {
  readonly #budget = new HtmlBudget();
  readonly #visibleParts: string[] = [];
  readonly #conditionalParts: string[] = [];
  readonly #hiddenTexts: string[] = [];
  readonly #imageTexts: string[] = [];
  readonly #anchors: Anchor[] = [];
  readonly #resources = new Set<string>();
  readonly #formTargets = new Set<string>();
  readonly #activeContent = new Set<string>();
  #baseUrl: string | null = null;

  *inspectDocument(html: string): Steps<HtmlInspection> {
    let exceededLimit: string | null = null;
    try {
      yield* this.#visitDocument(html, this.#visibleParts);
    } catch (error) {
      // The CSS parser recurses, so deeply nested CSS overflows the stack.
      if (!(error instanceof HtmlLimitError || error instanceof RangeError)) throw error;
      exceededLimit = error instanceof HtmlLimitError ? error.message : 'the supported nesting of CSS';
    }
    const visibleText = collapseSpaces(this.#visibleParts.join(''));
    const links = [];
    for (const { textParts, href } of this.#anchors) {
      links.push(inspectLink(textParts.join(''), href, this.#baseUrl));
      yield;
    }
    // Templates repeat a button's label for Outlook, which hides nothing.
    const conditionalTexts = [];
    for (const text of new Set(this.#conditionalParts.map(collapseSpaces))) {
      if (HAS_WORD.test(text) && !visibleText.includes(text)) conditionalTexts.push(text);
      yield;
    }
    return {
      visibleText,
      hiddenTexts: [...this.#hiddenTexts, ...conditionalTexts],
      imageTexts: this.#imageTexts,
      links,
      resources: [...this.#resources].filter((url) => url && !/^(data:|#)/i.test(url)),
      baseUrl: this.#baseUrl,
      formTargets: [...this.#formTargets],
      activeContent: [...this.#activeContent],
      exceededLimit,
    };
  }

  *#visitDocument(html: string, textParts: string[]): Steps {
    const document = yield* parseHtml(html, this.#budget);
    const cascade = new Cascade(this.#budget);
    for (const { children, attribs } of selectAll<AnyNode, Element>('style', document)) {
      const css = children.map((child) => (isText(child) ? child.data : '')).join('');
      this.#addCssResources(css);
      cascade.addStyleSheet(css, attribs['media']);
      yield;
    }
    yield* this.#visitNode(document, { cascade, style: ROOT_STYLE, anchor: null, textParts });
  }

  *#visitNode(node: AnyNode, scope: Scope): Steps {
    if (isText(node)) return this.#addText(node.data, scope);
    if (isComment(node)) {
      const content = CONDITIONAL_COMMENT.exec(node.data)?.[1];
      if (content) yield* this.#visitDocument(content, this.#conditionalParts);
      return;
    }
    if (!hasChildren(node)) return;
    const inner = isTag(node) ? this.#enterElement(node, scope) : scope;
    if (isTag(node) && METADATA_ELEMENT.test(node.name)) return;
    const separator = isTag(node) && BLOCK_ELEMENT.test(node.name) ? ' ' : '';
    this.#addText(separator, scope);
    yield;
    const isClosedDetails = isTag(node) && node.name === 'details' && !('open' in node.attribs);
    for (const child of node.children) {
      const isFolded = isClosedDetails && !(isTag(child) && child.name === 'summary');
      yield* this.#visitNode(
        child,
        isFolded ? { ...inner, style: { ...inner.style, isRemoved: true } } : inner,
      );
    }
    this.#addText(separator, scope);
  }

  #addText(text: string, { style, anchor, textParts }: Scope): void {
    if (text.trim() === '' || isLegible(style)) {
      textParts.push(text);
      anchor?.textParts.push(text);
    } else if (HAS_WORD.test(text)) this.#hiddenTexts.push(collapseSpaces(text));
  }

  #addCssResources(css: string): void {
    for (const [, url = ''] of css.matchAll(CSS_URL)) this.#resources.add(url);
  }

  #enterElement(element: Element, outer: Scope): Scope {
    const { name, attribs } = element;
    const { href, alt, src, srcset, background, poster, style = '' } = attribs;
    for (const url of [src, srcset, background, poster, name === 'link' ? href : ''])
      this.#resources.add(url?.trim() ?? '');
    this.#addCssResources(style);
    this.#recordActiveContent(element);
    if (name === 'base' && href !== undefined) this.#baseUrl ??= href;
    if (name === 'form' || attribs['type']?.toLowerCase() === 'password')
      this.#formTargets.add(attribs['action'] ?? '');
    if (alt) {
      this.#imageTexts.push(alt);
      outer.anchor?.textParts.push(` ${alt} `);
    }
    const isLink = href !== undefined && name !== 'base' && name !== 'link';
    const anchor = isLink ? { href, textParts: alt ? [alt] : [] } : null;
    if (anchor) this.#anchors.push(anchor);
    return {
      ...outer,
      anchor: anchor ?? outer.anchor,
      style: computeTextStyle(element, outer.cascade.getDeclarations(element), outer.style),
    };
  }

  #recordActiveContent({ name, attribs }: Element): void {
    const findings = [
      ACTIVE_ELEMENTS.get(name),
      attribs['http-equiv']?.trim().toLowerCase() === 'refresh' && 'a redirect',
      Object.keys(attribs).some((attribute) => attribute.startsWith('on')) && 'an event handler',
      /^(javascript|vbscript|data):$/.test(URL.parse(attribs['href'] ?? '')?.protocol ?? '') &&
        'a link that holds code',
    ];
    for (const finding of findings) if (finding) this.#activeContent.add(finding);
  }
}

export function inspectHtml(html: string): Promise<HtmlInspection> {
  return runStepsAsync(new HtmlInspector().inspectDocument(html));
}
