/** Highlights syntax off the main thread. It takes whole files, since a comment or string may span lines. */
import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import type { Tokens } from './spans.ts';
import type { Syntax, SyntaxRequest } from './use-syntax.ts';

const lowlight = createLowlight(common);

function tokeniseLines(language: string, text: string): Tokens[] {
  if (!lowlight.registered(language)) return [];
  let line: Tokens[number][] = [];
  const lines = [line];
  function visitNode(node: RootContent, className: string): void {
    if (node.type === 'element') {
      const [own] = node.properties.className as string[];
      for (const child of node.children) visitNode(child, own ?? className);
    } else if (node.type === 'text') {
      for (const [index, part] of node.value.split('\n').entries()) {
        if (index > 0) lines.push((line = []));
        if (part !== '') line.push([(line.at(-1)?.[0] ?? 0) + part.length, className]);
      }
    }
  }
  for (const node of lowlight.highlight(language, text).children) visitNode(node, '');
  return lines;
}

addEventListener('message', ({ data: { language, before, after } }: MessageEvent<SyntaxRequest>) => {
  postMessage({
    before: tokeniseLines(language, before),
    after: tokeniseLines(language, after),
  } satisfies Syntax);
});
