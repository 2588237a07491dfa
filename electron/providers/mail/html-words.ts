import { Parser } from 'htmlparser2';
import { LIMITS } from '../../../shared/limits.ts';

/** The parser's time grows with the square of the nesting depth. */
const MAX_DEPTH = 1000;
const MAX_CHARACTERS = 1_000_000;

const CODE_ELEMENT = /^(script|style)$/;
/** A word may continue across these. */
const INLINE_ELEMENT = /^(a|b|em|font|i|mark|s|small|span|strong|sub|sup|u|wbr)$/;

/** The searchable text of `html`: its text with entities decoded, hidden text included, then links and `alt` texts. */
export function extractHtmlWords(html: string): string {
  let [text, attributeText, depth, inCode] = ['', '', 0, false];
  const parser = new Parser({
    onopentag(name, { href = '', alt = '' }) {
      if ((depth += 1) > MAX_DEPTH) parser.pause();
      inCode = CODE_ELEMENT.test(name);
      if (!INLINE_ELEMENT.test(name)) text += ' ';
      if (href || alt) attributeText += ` ${href} ${alt}`;
    },
    ontext(chunk) {
      if (!inCode) text += chunk;
      if (text.length > LIMITS.searchableCharacters) parser.pause();
    },
    onclosetag(name) {
      depth -= 1;
      inCode = false;
      if (!INLINE_ELEMENT.test(name)) text += ' ';
    },
  });
  parser.end(html.slice(0, MAX_CHARACTERS));
  return text + attributeText;
}
