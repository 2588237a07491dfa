/**
 * Finds the characters that draw nothing or that reorder their neighbours, so that what is read is what is
 * sent. Those that a script or an emoji needs, in the place where it needs them, are left alone.
 */

/** Joined in order, the `text` of all segments is the original. */
export type Segment =
  | { readonly hidden: false; readonly text: string }
  | {
      readonly hidden: true;
      readonly text: string;
      /** `U+200B`, or `U+200B ×3` for a run of one character. */
      readonly label: string;
      /** In plain words: "zero-width space". */
      readonly name: string;
    };

/** The last three are the hair space, the blank Braille cell and the object replacement character. */
const INVISIBLE =
  /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u200a\u2800\ufffc]/gu;

function createLetterPattern(scripts: string): string {
  const classes = scripts.split(' ').map((script) => String.raw`\p{scx=${script}}`);
  return String.raw`(?:(?=[\p{L}\p{M}\p{Nd}])(?!\p{DI}|\p{scx=Latn})[${classes.join('')}])`;
}

const JOINING = createLetterPattern(
  'Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr',
);
const UNSPACED = createLetterPattern('Thai Laoo Khmr Mymr');
const RIGHT_TO_LEFT = createLetterPattern('Arab Hebr Syrc Thaa Nkoo');
const DIRECTION_MARK = String.raw`[\u200e\u200f\u061c]`;

/** Matched at the index of an invisible character. Every look-around is bounded, which keeps the scan linear. */
const ORDINARY = [
  // Format characters that do draw something, such as the Arabic number sign.
  String.raw`[\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2]`,
  // One joiner or non-joiner in Persian, Hindi and the like, also before a suffix on a foreign word.
  String.raw`(?<=${JOINING})[\u200c\u200d]|(?<=[\p{L}\p{Nd}])\u200c(?=${JOINING})`,
  String.raw`(?<=${UNSPACED})\u200b(?=${UNSPACED})`,
  String.raw`(?<=${RIGHT_TO_LEFT}[ \p{P}]{0,3})${DIRECTION_MARK}|${DIRECTION_MARK}(?=[ \p{P}]{0,3}${RIGHT_TO_LEFT})`,
  // Emoji: presentation selectors, keycaps, joined sequences, and the flags of England, Scotland and Wales.
  String.raw`(?<=\p{ExtPict})[\ufe0e\ufe0f]|(?<=[#*0-9])\ufe0f(?=\u20e3)`,
  String.raw`(?<=\p{ExtPict}(?:\ufe0f|\p{EMod})?)\u200d(?=\p{ExtPict})`,
  String.raw`(?<=\u{1f3f4})\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}`,
  // One variation selector on an ideograph or a Mongolian letter.
  String.raw`(?<=\p{Ideographic})[\ufe00-\ufe02\u{e0100}-\u{e011f}]|(?<=${createLetterPattern('Mong')})[\u180b-\u180f]`,
].join('|');

/** Compiled at first use: that takes milliseconds, and most text has no invisible character. */
let ordinary: RegExp | undefined;

const NAMES: readonly (readonly [RegExp, string])[] = [
  [/\u200b/, 'zero-width space'],
  [/\u200c/, 'zero-width non-joiner'],
  [/\u200d/, 'zero-width joiner'],
  [/\u00ad/, 'soft hyphen'],
  [/\ufeff/, 'byte-order mark'],
  [/\r/, 'carriage return'],
  [/\p{Bidi_Control}/u, 'changes the order of the text around it'],
  [/[\u{e0000}-\u{e007f}]/u, 'tag character, which can carry unseen text'],
  [/\p{Variation_Selector}/u, 'variation selector'],
  [/\p{Cc}/u, 'control character'],
  [/\p{Co}/u, 'private-use character'],
];

/** The first hidden character at or after `from`. */
function findNextHidden(text: string, from: number): RegExpExecArray | null {
  INVISIBLE.lastIndex = from;
  for (let match = INVISIBLE.exec(text); match; match = INVISIBLE.exec(text)) {
    ordinary ??= new RegExp(ORDINARY, 'uy');
    ordinary.lastIndex = match.index;
    if (!ordinary.test(text)) return match;
    INVISIBLE.lastIndex = ordinary.lastIndex;
  }
  return null;
}

function createHiddenSegment(character: string, count: number): Segment {
  const point = `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
  return {
    hidden: true,
    text: character.repeat(count),
    label: count === 1 ? point : `${point} ×${count}`,
    name: NAMES.find(([pattern]) => pattern.test(character))?.[1] ?? 'invisible character',
  };
}

export function splitHiddenCharacters(text: string): Segment[] {
  const segments: Segment[] = [];
  let offset = 0;
  for (let match = findNextHidden(text, 0); match; match = findNextHidden(text, offset)) {
    if (match.index > offset) segments.push({ hidden: false, text: text.slice(offset, match.index) });
    const [character] = match;
    let count = 1;
    while (text.codePointAt(match.index + count * character.length) === character.codePointAt(0)) count += 1;
    segments.push(createHiddenSegment(character, count));
    offset = match.index + count * character.length;
  }
  if (offset < text.length) segments.push({ hidden: false, text: text.slice(offset) });
  return segments;
}

/** Marks hidden characters in plain text, as for a notification: `rel[U+200B]ease`. */
export function markHiddenCharacters(text: string): string {
  return splitHiddenCharacters(text)
    .map((segment) => (segment.hidden ? `[${segment.label}]` : segment.text))
    .join('');
}

export function hasHiddenCharacters(text: string): boolean {
  return findNextHidden(text, 0) !== null;
}
