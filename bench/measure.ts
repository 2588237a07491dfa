/** Runs one benchmark file's default export, and sends its lines to the runner. */
import type { Line } from './line.ts';

const { default: measure } = (await import(`./${process.argv[2]}.bench.ts`)) as {
  default: () => Line[] | Promise<Line[]>;
};
const lines = await measure();
process.send?.(lines, () => process.exit());
