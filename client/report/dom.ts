import { markHiddenCharacters } from '../../shared/text/hidden.ts';

export type Child = Node | string | null | undefined | false;

/** Every string becomes a text node with its hidden characters marked, so nothing in the evidence is ever markup. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Readonly<Record<string, string>>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children)
    if (child) node.append(typeof child === 'string' ? markHiddenCharacters(child) : child);
  return node;
}

/** A row with no value is left out. */
export function renderDefinitions(rows: readonly (readonly [string, Child])[]): HTMLElement {
  return createElement(
    'dl',
    {},
    ...rows.flatMap(([name, value]) =>
      value ? [createElement('dt', {}, name), createElement('dd', {}, value)] : [],
    ),
  );
}
