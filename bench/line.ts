/** One row of the benchmark table: our figure beside a baseline that was measured in the same run. */
export type Line = {
  readonly name: string;
  readonly ours: number;
  readonly baseline: number;
  readonly unit: string;
  /** In words, such as "at most 1.5x". */
  readonly target: string;
  readonly met: boolean;
};

type Measurement = Omit<Line, 'target' | 'met'>;

export function createMaxRatioLine(ratio: number, line: Measurement): Line {
  return { ...line, target: `at most ${ratio}x`, met: line.ours <= ratio * line.baseline };
}

export function createMinRatioLine(ratio: number, line: Measurement): Line {
  return { ...line, target: `at least ${ratio}x`, met: line.ours >= ratio * line.baseline };
}

export function computeMedian(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}
