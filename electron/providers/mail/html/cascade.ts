/** Resolves the CSS declarations that apply to an element, on a screen of a typical mail program's width. */
import { compile, type Options } from 'css-select';
import type { CssNode, List, Selector } from 'css-tree';
import generateCss from 'css-tree/generator';
import parseCss from 'css-tree/parser';
import { ident } from 'css-tree/utils';
import { isTag, type AnyNode, type Element } from 'domhandler';
import * as domUtils from 'domutils';
import type { HtmlBudget } from './parse.ts';

const VIEWPORT_WIDTH_PX = 700;
const INLINE_SPECIFICITY = 1e9;
const IMPORTANT_PRIORITY = 1e10;
/** Longhands that are read as their shorthand, so that the later of the two wins. */
const PROPERTY_ALIASES: Readonly<Record<string, string>> = {
  'overflow-x': 'overflow',
  'overflow-y': 'overflow',
};

/** Lower-case values, by property. */
export type Declarations = ReadonlyMap<string, string>;

interface Declaration {
  readonly property: string;
  readonly value: string;
  readonly priority: number;
}

interface Rule {
  readonly matches: (element: Element) => boolean;
  readonly declarations: readonly Declaration[];
}

function readDeclarations(nodes: List<CssNode>, specificity: number): Declaration[] {
  return nodes.toArray().flatMap((node) => {
    if (node.type !== 'Declaration') return [];
    const name = ident.decode(node.property).toLowerCase();
    const text = generateCss(node.value).replaceAll(/\/\*.*?(\*\/|$)/gs, ' ');
    const value = ident.decode(text).trim().toLowerCase();
    return {
      property: PROPERTY_ALIASES[name] ?? name,
      value,
      priority: specificity + (node.important ? IMPORTANT_PRIORITY : 0),
    };
  });
}

function getSpecificity({ children }: Selector): number {
  const weights: Readonly<Record<string, number>> = {
    IdSelector: 1e6,
    ClassSelector: 1e3,
    AttributeSelector: 1e3,
    PseudoClassSelector: 1e3,
    TypeSelector: 1,
  };
  return children.toArray().reduce((sum, { type }) => sum + (weights[type] ?? 0), 0);
}

/** A feature that is not evaluated counts as true, so that it cannot keep a hiding rule from being seen. */
function matchesMedia(queries: string): boolean {
  return queries
    .toLowerCase()
    .split(',')
    .some((query) => {
      const widths = Array.from(query.matchAll(/(min|max)-(?:device-)?width:\s*([\d.]+)px/g));
      const isMatch =
        !/\bprint\b|prefers-color-scheme:\s*dark/.test(query) &&
        widths.every(([, bound, pixels]) =>
          bound === 'min' ? VIEWPORT_WIDTH_PX >= Number(pixels) : VIEWPORT_WIDTH_PX <= Number(pixels),
        );
      return isMatch !== /^\s*not\b/.test(query);
    });
}

function compileRule(selector: CssNode, block: List<CssNode>, options: Options<AnyNode, Element>): Rule[] {
  if (selector.type !== 'Selector') return [];
  try {
    const matches = compile(generateCss(selector), { ...options });
    return [{ matches, declarations: readDeclarations(block, getSpecificity(selector)) }];
  } catch {
    // A pseudo-element or a vendor's pseudo-class, which selects no element.
    return [];
  }
}

export class Cascade {
  readonly #rules: Rule[] = [];
  readonly #budget: HtmlBudget;
  readonly #selectorOptions: Options<AnyNode, Element>;

  constructor(budget: HtmlBudget) {
    this.#budget = budget;
    // Combinators test each node that they visit, and a chain of them can visit exponentially many.
    const isTagCounted = (node: AnyNode): node is Element => {
      budget.consume('selector comparisons', 1);
      return isTag(node);
    };
    this.#selectorOptions = { adapter: { ...domUtils, isTag: isTagCounted } };
  }

  addStyleSheet(css: string, media = ''): void {
    this.#budget.consume('characters of CSS', css.length);
    if (matchesMedia(media)) this.#addRules(parseCss(css, { parseValue: false, parseAtrulePrelude: false }));
  }

  getDeclarations(element: Element): Declarations {
    this.#budget.consume('selector comparisons', this.#rules.length);
    const style = element.attribs['style'];
    const inline = style ? parseCss(style, { context: 'declarationList', parseValue: false }) : null;
    const ordered = [
      ...this.#rules.flatMap(({ matches, declarations }) => (matches(element) ? declarations : [])),
      ...(inline?.type === 'DeclarationList' ? readDeclarations(inline.children, INLINE_SPECIFICITY) : []),
    ].toSorted((a, b) => a.priority - b.priority);
    this.#budget.consume('selector comparisons', ordered.length);
    const declarations = new Map<string, string>();
    for (const { property, value } of ordered) {
      if (property === 'background')
        for (const longhand of ['background-color', 'background-image']) declarations.delete(longhand);
      if (property === 'font') declarations.delete('font-size');
      declarations.set(property, value);
    }
    return declarations;
  }

  #addRules(node: CssNode): void {
    if (node.type === 'StyleSheet' || node.type === 'Block') {
      for (const child of node.children) this.#addRules(child);
    } else if (node.type === 'Atrule' && node.block && /^(media|supports|layer)$/i.test(node.name)) {
      if (!/^media$/i.test(node.name) || matchesMedia(node.prelude ? generateCss(node.prelude) : ''))
        this.#addRules(node.block);
    } else if (node.type === 'Rule' && node.prelude.type === 'SelectorList') {
      for (const selector of node.prelude.children)
        this.#rules.push(...compileRule(selector, node.block.children, this.#selectorOptions));
    }
  }
}
