const BAR_CELLS = 30;
const REDRAW_INTERVAL_MS = 100;
const CLEAR_LINE = '\r\x1b[2K';

export interface Progress {
  /** In bytes. With a total of 0 only the amount is shown. */
  readonly show: (done: number, total?: number) => void;
  readonly clear: () => void;
}

/** Draws a progress bar on standard error, if that is a TTY and the task outlasts `REDRAW_INTERVAL_MS`. */
export function createTerminalProgress(label: string): Progress {
  let nextDrawTimeMs = Date.now() + REDRAW_INTERVAL_MS;
  let isDrawn = false;
  return {
    show(done, total = 0) {
      if (Date.now() < nextDrawTimeMs || !process.stderr.isTTY) return;
      nextDrawTimeMs = Date.now() + REDRAW_INTERVAL_MS;
      isDrawn = true;
      const fraction = Math.min(done / total, 1);
      const bar = `${'█'.repeat(fraction * BAR_CELLS).padEnd(BAR_CELLS, '░')} ${Math.floor(fraction * 100)}%`;
      process.stderr.write(`${CLEAR_LINE}${label} ${total > 0 ? bar : `${(done / 1e6).toFixed(1)} MB`}`);
    },
    clear() {
      if (isDrawn) process.stderr.write(CLEAR_LINE);
    },
  };
}
