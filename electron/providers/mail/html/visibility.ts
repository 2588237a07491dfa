/** Decides from styles alone, with no layout, whether the text in an element can be read. */
import { colord, extend, type RgbaColor } from 'colord';
import colourNames from 'colord/plugins/names';
import type { Element } from 'domhandler';
import type { Declarations } from './cascade.ts';

extend([colourNames]);

const MIN_LEGIBLE_PX = 5;
const MIN_OPACITY = 0.15;
/** Of 255, in the channel that differs most. */
const MIN_CONTRAST = 32;
/** Text that is moved further than this has left the message. */
const OFFSET_RANGE_PX = { min: -200, max: 1200 };
const ROOT_FONT_PX = 16;
const MAX_VALUE_CHARACTERS = 2000;
const PIXELS_PER_UNIT: Readonly<Record<string, number>> = {
  '': 1,
  px: 1,
  pt: 4 / 3,
  pc: 16,
  in: 96,
  cm: 37.8,
  mm: 3.78,
  rem: ROOT_FONT_PX,
  vw: 7,
  vh: 7,
};

/** Their content is not drawn, or the preview cannot draw it. */
const UNRENDERED_ELEMENT =
  /^(template|datalist|noembed|noframes|iframe|object|audio|video|canvas|select|textarea|svg|math|noscript)$/;
const COLOUR_TOKEN = /#[\da-f]+|(?:rgb|hsl)a?\([^()]*\)|[a-z]+/g;
const OFFSET_PROPERTIES = [
  'left',
  'top',
  'right',
  'bottom',
  'inset',
  'text-indent',
  'margin',
  'margin-left',
  'margin-top',
  'translate',
];

export interface TextStyle {
  /** True if no descendant can be seen either. */
  readonly isRemoved: boolean;
  readonly isInvisible: boolean;
  readonly opacity: number;
  readonly fontPx: number;
  readonly colour: RgbaColor;
  /** One colour, or the stops of a gradient. Empty for a picture, whose colours are unknown. */
  readonly backdrop: readonly RgbaColor[];
  readonly isGradientText: boolean;
  readonly variables: ReadonlyMap<string, string>;
}

export const ROOT_STYLE: TextStyle = {
  isRemoved: false,
  isInvisible: false,
  opacity: 1,
  fontPx: ROOT_FONT_PX,
  colour: { r: 0, g: 0, b: 0, a: 1 },
  backdrop: [{ r: 255, g: 255, b: 255, a: 1 }],
  isGradientText: false,
  variables: new Map(),
};
const LINK_COLOUR: RgbaColor = { r: 0, g: 0, b: 238, a: 1 };

type GetValue = (property: string) => string;

function parseLengths(value: string, fontPx: number, percentBasePx: number): number[] {
  return Array.from(
    value.matchAll(/(?<![\w#.])(-?\d*\.?\d+(?:e[+-]?\d+)?)([a-z%]*)/g),
    ([, amount, unit = '']) =>
      Number(amount) * (unit === '%' ? percentBasePx / 100 : (PIXELS_PER_UNIT[unit] ?? fontPx)),
  );
}

/** Returns 1 for a `value` that is no number or percentage. */
function parseFactor(value = ''): number {
  const factor = Number.parseFloat(value) / (value.includes('%') ? 100 : 1);
  return Number.isNaN(factor) ? 1 : factor;
}

function parseColours(value: string, currentColour: RgbaColor): RgbaColor[] {
  return (value.replaceAll(/url\([^)]*\)?/g, '').match(COLOUR_TOKEN) ?? []).flatMap((token) => {
    if (token === 'currentcolor') return currentColour;
    const colour = colord(token);
    return colour.isValid() ? colour.toRgb() : [];
  });
}

function getAttributeColour(value = ''): string {
  return value
    .trim()
    .toLowerCase()
    .replace(/^[\da-f]{6}$/, '#$&');
}

function blendColours(top: RgbaColor, bottom: RgbaColor): RgbaColor {
  const blendChannel = (channel: 'r' | 'g' | 'b'): number =>
    top[channel] * top.a + bottom[channel] * (1 - top.a);
  return { r: blendChannel('r'), g: blendChannel('g'), b: blendChannel('b'), a: 1 };
}

function getBackdrop(
  { attribs }: Element,
  getValue: GetValue,
  colour: RgbaColor,
  outer: TextStyle,
): readonly RgbaColor[] {
  const image = getValue('background-image') || getValue('background');
  if (image.includes('url(') || attribs['background']) return [];
  const fill =
    getValue('background-color') || getValue('background') || getAttributeColour(attribs['bgcolor']);
  const layers = parseColours(image.includes('gradient(') ? image : fill, colour).filter(({ a }) => a > 0);
  if (layers.length === 0) return outer.backdrop;
  const [under] = outer.backdrop;
  return under ? layers.map((layer) => blendColours(layer, under)) : layers.filter(({ a }) => a === 1);
}

function isMovedOrClipped(getValue: GetValue, fontPx: number): boolean {
  const getLengths = (value: string): number[] => parseLengths(value, fontPx, ROOT_FONT_PX * 10);
  const translations = getValue('transform').match(/translate\w*\([^)]*/g) ?? [];
  const offsets = [...OFFSET_PROPERTIES.map(getValue), ...translations].flatMap(getLengths);
  const sizes = ['height', 'max-height', 'width', 'max-width']
    .map(getValue)
    .filter((size) => !size.includes('('))
    .flatMap((size) => parseLengths(size, fontPx, OFFSET_RANGE_PX.max));
  return (
    offsets.some((offset) => offset < OFFSET_RANGE_PX.min || offset > OFFSET_RANGE_PX.max) ||
    (/hidden|clip|auto|scroll/.test(getValue('overflow')) && sizes.some((size) => size < MIN_LEGIBLE_PX)) ||
    getValue('clip').startsWith('rect') ||
    /^(inset\(\s*([5-9]\d|100)%|(circle|ellipse)\(\s*0[a-z%]*[\s)]|polygon\([0px%,\s]*\))/.test(
      getValue('clip-path'),
    )
  );
}

function isCollapsed({ name, attribs }: Element): boolean {
  return UNRENDERED_ELEMENT.test(name) || (name === 'dialog' && !('open' in attribs));
}

export function computeTextStyle(element: Element, declarations: Declarations, outer: TextStyle): TextStyle {
  const { name, attribs } = element;
  const ownVariables = [...declarations].filter(([property]) => property.startsWith('--'));
  const variables =
    ownVariables.length > 0 ? new Map([...outer.variables, ...ownVariables]) : outer.variables;
  const getValue: GetValue = (property) =>
    declarations
      .get(property)
      ?.slice(0, MAX_VALUE_CHARACTERS)
      .replaceAll(
        /var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)/g,
        (_, variable: string, fallback: string | undefined) =>
          variables.get(variable)?.slice(0, MAX_VALUE_CHARACTERS) ?? fallback ?? '',
      )
      .slice(0, MAX_VALUE_CHARACTERS)
      .trim() ?? '';

  const fontSize = getValue('font-size') || getValue('font').replace(/\b[1-9]00\s/, '');
  const [fontPx = outer.fontPx] =
    fontSize.includes('(') && /[\d.]\D+\d/.test(fontSize)
      ? []
      : parseLengths(fontSize, outer.fontPx, outer.fontPx);
  const scale =
    /scale\w*\(([^),]*)/.exec(getValue('transform'))?.[1] ?? (getValue('scale') || getValue('zoom'));
  const legacyColour = getAttributeColour(
    name === 'font' ? attribs['color'] : name === 'body' ? attribs['text'] : '',
  );
  const declaredColour = getValue('-webkit-text-fill-color') || getValue('color') || legacyColour;
  const defaultColour = name === 'a' && 'href' in attribs && !declaredColour ? LINK_COLOUR : outer.colour;
  const [colour = defaultColour] = parseColours(declaredColour, outer.colour);
  const display = getValue('display') || ('hidden' in attribs ? 'none' : '');
  const visibility = getValue('visibility');

  return {
    isRemoved:
      outer.isRemoved ||
      display === 'none' ||
      getValue('content-visibility') === 'hidden' ||
      Math.abs(parseFactor(scale)) * fontPx < Math.min(MIN_LEGIBLE_PX, fontPx) ||
      isCollapsed(element) ||
      isMovedOrClipped(getValue, fontPx),
    isInvisible: /^(hidden|collapse)$/.test(visibility) || (outer.isInvisible && visibility !== 'visible'),
    opacity:
      outer.opacity *
      parseFactor(getValue('opacity')) *
      parseFactor(/opacity\(([^)]*)/.exec(getValue('filter'))?.[1]),
    fontPx: /^[a-z-]*(small|medium|large)$/.test(fontSize) ? ROOT_FONT_PX : fontPx,
    colour,
    backdrop: getBackdrop(element, getValue, colour, outer),
    isGradientText:
      outer.isGradientText ||
      (/gradient\(/.test(getValue('background-image') + getValue('background')) &&
        [getValue('background-clip'), getValue('-webkit-background-clip')].includes('text')),
    variables,
  };
}

export function isLegible({
  isRemoved,
  isInvisible,
  opacity,
  fontPx,
  colour,
  backdrop,
  isGradientText,
}: TextStyle): boolean {
  if (isRemoved || isInvisible || fontPx < MIN_LEGIBLE_PX || opacity < MIN_OPACITY) return false;
  if (isGradientText) return true;
  const hasContrast = (under: RgbaColor): boolean =>
    (['r', 'g', 'b'] as const).some((channel) => Math.abs(colour[channel] - under[channel]) >= MIN_CONTRAST);
  return opacity * colour.a >= MIN_OPACITY && (backdrop.length === 0 || backdrop.some(hasContrast));
}
