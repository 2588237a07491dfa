import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import type { Line } from '../bench/line.ts';
import { installSystemPackages } from './apt.ts';
import { buildBundles } from './bundle.ts';
import { ROOT } from './root.ts';

const SUFFIX = '.bench.ts';
const BENCH_DIRECTORY = join(ROOT, 'bench');

/** Each file gets a process of its own, so that none inherits another's heap. All it prints goes to stderr. */
async function runBenchmark(name: string): Promise<Line[]> {
  console.error(`Measuring ${name}`);
  if (name === 'run') installSystemPackages(['sandbox']);
  const child = fork(join(BENCH_DIRECTORY, 'measure.ts'), [name], {
    cwd: ROOT,
    execArgv: ['--expose-gc'],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  let lines: Line[] = [];
  child.on('message', (message) => (lines = message as Line[]));
  await once(child, 'close');
  if (lines.length === 0) {
    console.error(`The ${name} benchmark failed.`);
    process.exitCode = 1;
  }
  return lines;
}

function formatTable(lines: readonly Line[]): string {
  const formatNumber = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });
  const rows = lines.map(({ name, ours, baseline, unit, target, met }) => [
    name,
    `${formatNumber(ours)} ${unit}`,
    `${formatNumber(baseline)} ${unit}`,
    `${formatNumber(ours / baseline)}x`,
    target,
    met ? 'yes' : 'NO',
  ]);
  const cells = [['Work', 'Ours', 'Baseline', 'Ratio', 'Target', 'Met'], ...rows];
  const getColumnWidth = (column: number): number =>
    Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(getColumnWidth(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

const names = readdirSync(BENCH_DIRECTORY)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const { json, only = names } = new Command('npm run bench --')
  .option('--json', 'print the lines as JSON')
  .addOption(new Option('--only <name...>', 'run only these benchmarks').choices(names))
  .parse()
  .opts<{ json?: true; only?: string[] }>();

await buildBundles();
const lines: Line[] = [];
for (const name of only) lines.push(...(await runBenchmark(name)));
console.log(json ? JSON.stringify(lines, null, 2) : formatTable(lines));
