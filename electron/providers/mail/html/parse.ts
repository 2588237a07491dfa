/** Parses HTML as a browser does, within limits that bound the time of the inspection. */
import type { Document } from 'domhandler';
import { Parser } from 'parse5';
import { adapter, type Htmlparser2TreeAdapterMap } from 'parse5-htmlparser2-tree-adapter';
import type { Steps } from '../../../../shared/diff/steps.ts';
import { formatCount } from '../../../../shared/text/format.ts';

const CHUNK_CHARACTERS = 8192;

const LIMITS = {
  'levels of nesting': 250,
  elements: 100_000,
  'characters of CSS': 200_000,
  'selector comparisons': 5_000_000,
};

export class HtmlLimitError extends Error {}

/** Counts the work of one inspection. */
export class HtmlBudget {
  readonly #used = new Map<keyof typeof LIMITS, number>();

  /** Throws an `HtmlLimitError` once the sum of `amount` exceeds the limit called `name`. */
  consume(name: keyof typeof LIMITS, amount: number): void {
    const used = (this.#used.get(name) ?? 0) + amount;
    this.#used.set(name, used);
    if (used > LIMITS[name]) throw new HtmlLimitError(`${formatCount(LIMITS[name])} ${name}`);
  }
}

export function* parseHtml(html: string, budget: HtmlBudget): Steps<Document> {
  let depth = 0;
  const parser = new Parser<Htmlparser2TreeAdapterMap>({
    scriptingEnabled: false,
    treeAdapter: {
      ...adapter,
      onItemPush() {
        depth += 1;
        budget.consume('elements', 1);
        budget.consume('levels of nesting', 1);
      },
      onItemPop() {
        depth -= 1;
        budget.consume('levels of nesting', -1);
      },
    },
  });
  for (let start = 0; start < html.length; start += CHUNK_CHARACTERS) {
    parser.tokenizer.write(html.slice(start, start + CHUNK_CHARACTERS), false);
    yield;
  }
  parser.tokenizer.write('', true);
  budget.consume('levels of nesting', -depth);
  return parser.document;
}
