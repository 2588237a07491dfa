import { useEffect, useState } from 'react';
import type { Side } from './rows.ts';
import type { Tokens } from './spans.ts';

const MAX_HIGHLIGHTED_CHARACTERS = 4_000_000;
/** The worker starts when the page is idle, so that it does not delay the first paint of the text. */
const MAX_START_DELAY_MS = 200;

export type SyntaxRequest = Record<Side | 'language', string>;
export type Syntax = Record<Side, readonly Tokens[]>;

/** Null until the worker returns tokens. The full text is rendered with or without them. */
export function useSyntax(path: string, before: string, after: string): Syntax | null {
  const [syntax, setSyntax] = useState<Syntax | null>(null);
  useEffect(() => {
    if (before.length + after.length > MAX_HIGHLIGHTED_CHARACTERS) return undefined;
    // One worker per file, so that a slow file blocks no other and is terminated on unmount.
    let worker: Worker | undefined;
    function startWorker(): void {
      worker = new Worker(new URL('./syntax-worker.ts', import.meta.url), { type: 'module' });
      worker.addEventListener('message', ({ data }: MessageEvent<Syntax>) => {
        setSyntax(data);
        worker?.terminate();
      });
      const language = path.split(/[./\\]/).at(-1) ?? '';
      worker.postMessage({ language, before, after } satisfies SyntaxRequest);
    }
    const callbackId = requestIdleCallback(startWorker, { timeout: MAX_START_DELAY_MS });
    return () => {
      cancelIdleCallback(callbackId);
      worker?.terminate();
    };
  }, [path, before, after]);
  return syntax;
}
