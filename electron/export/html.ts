import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { EVIDENCE_TAG } from '../../shared/export/evidence-tag.ts';
import { countLines } from '../../shared/verify/split.ts';

/** One page that holds an export and the verifier. Its policy lets it run that script alone, and reach nothing. */
export async function* generateHtmlLines(
  lines: AsyncIterable<string>,
  timeZone: string,
): AsyncGenerator<string> {
  const script = await readFile(resolveBuiltFile('report/report.js'), 'utf8');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', script, 'base64')}'`;
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="time-zone" content="${timeZone}">
<title>Countersign report</title>
<main><h1>Countersign report</h1><p>Not verified. This page checks itself once it has loaded, and needs JavaScript to do so.</p></main>
<script>${script}</script>
`;
  // The page numbers lines as `countersign verify` does, from the start of the file.
  yield `${head}<meta name="evidence-line" content="${countLines(head) + 1}">${EVIDENCE_TAG}\n`;
  // JSON reads the escape as the same character, so digests are unchanged and no text can close the element.
  for await (const line of lines) yield line.replaceAll('<', '\\u003c');
  yield '</script>\n</html>\n';
}
