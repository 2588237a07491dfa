import type { JsonObject } from '../../shared/json.ts';

/** Joins `formatLine(0)`, `formatLine(1)` and so on, up to `maxCharacters`. */
export function joinLines(maxCharacters: number, formatLine: (index: number) => string): string {
  const lines: string[] = [];
  for (let characterCount = 0; ;) {
    const line = formatLine(lines.length);
    if ((characterCount += line.length) > maxCharacters) return lines.join('');
    lines.push(line);
  }
}

/** Source code with characters that JSON escapes. One line in 50 depends on `version`. */
export function createSource(maxCharacters: number, version = 0): string {
  return joinLines(
    maxCharacters,
    (index) =>
      `export const label${index} = formatLabel("Quarter ${index % 50 === 0 ? version : 0}", rate * ${index});\n`,
  );
}

export function createHtml(maxCharacters: number): string {
  return joinLines(
    maxCharacters,
    (index) =>
      `<p class="row">Figures for <a href="https://client.example/${index}">région ${index}</a></p>\n`,
  );
}

export const VALUES_PER_ROW = 5;

export function createRows(rowCount: number): JsonObject[] {
  return Array.from({ length: rowCount }, (_, id) => ({
    name: `Customer number ${id}`,
    id,
    region: 'north',
    active: id % 2 === 0,
  }));
}
