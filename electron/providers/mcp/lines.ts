/** Splits a server's output into lines of bounded size, so that one oversized message fails only its own call. */
import { joinChunksAsync, yieldIfLargeJson } from '../../large-json.ts';

const NEWLINE = 0x0a;
/** Kept from each end of an oversized line: enough for the JSON-RPC envelope around its result. */
const EDGE_BYTES = 256;

export type Line =
  { readonly text: string } | { readonly text?: undefined; readonly head: string; readonly tail: string };

/** Yields every line without its `\n`. A line of more than `maxBytes` yields only its two ends. */
export async function* readLines(chunks: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<Line> {
  let parts: Uint8Array[] = [];
  let byteCount = 0;
  let head = '';

  function appendPart(part: Uint8Array): void {
    parts.push(part);
    const wasOversized = byteCount > maxBytes;
    byteCount += part.length;
    if (byteCount <= maxBytes) return;
    if (!wasOversized) head = String(Buffer.concat(parts, Math.min(EDGE_BYTES, byteCount)));
    parts = [Buffer.concat(parts.slice(-EDGE_BYTES)).subarray(-EDGE_BYTES)];
  }

  async function takeLine(): Promise<Line> {
    const text = String(await joinChunksAsync(parts));
    await yieldIfLargeJson(text);
    const line = byteCount > maxBytes ? { head, tail: text } : { text };
    [parts, byteCount] = [[], 0];
    return line;
  }

  for await (const chunk of chunks) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      appendPart(chunk.subarray(start, end));
      yield takeLine();
    }
    if (start < chunk.length) appendPart(chunk.subarray(start));
  }
  if (byteCount > 0) yield takeLine();
}
