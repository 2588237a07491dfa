/** The scan for secrets must take time in proportion to its input, also for text that is made to be slow. */
import { findSecrets } from '../electron/secrets/mask.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';

const SAMPLE_COUNT = 5;
const REPEATED_TEXT = {
  'source code': 'const token = await fetchToken(options.apiKey, "https://api.example/v1");\n',
  'unfinished secrets': 'password="mysql curl -u ://a: eyJ sk- -----BEGIN PRIVATE KEY----- ',
};

function measureScanMs(unit: string, characterCount: number): number {
  const content = unit.repeat(characterCount / unit.length);
  const samples = Array.from({ length: SAMPLE_COUNT }, () => {
    const started = performance.now();
    findSecrets({ content });
    return performance.now() - started;
  });
  return computeMedian(samples);
}

export default function measureScans(): Line[] {
  return Object.entries(REPEATED_TEXT).map(([name, unit]) =>
    createMaxRatioLine(2, {
      name: `Secret scan of ${name}, per MB: 4 MB against 250 KB`,
      ours: measureScanMs(unit, 4_000_000) / 4,
      baseline: measureScanMs(unit, 250_000) * 4,
      unit: 'ms',
    }),
  );
}
