import { execFileSync, spawnSync } from 'node:child_process';
import { generateKeyPairSync, sign, verify } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { getSignedText } from '../shared/protocol/signing.ts';
import { createIssuer, type Issuer } from '../shared/testing/chains.ts';
import type { VerificationReport } from '../shared/verify/report.ts';
import { createEmailChain, writeChains, writeExport } from './evidence-files.ts';
import { createMinRatioLine, createMaxRatioLine, computeMedian, type Line } from './line.ts';

const BULK_COUNT = 50_000;
const MAX_CHAIN_COUNT = 200_000;
const MEMORY_LIMIT_MB = 300;
const BARE_ROUNDS = 20_000;
const START_UP_ROUNDS = 21;

/** Makes the process print its peak resident memory, threads included, in kilobytes. */
const REPORT_MEMORY = `data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))`;

function measureSeconds(operation: () => void): number {
  const start = performance.now();
  operation();
  return (performance.now() - start) / 1000;
}

/** Signatures a second on one thread, with the key parsed once and nothing else done. */
function measureBaselineRate(issuer: Issuer): number {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const message = Buffer.from(getSignedText(createEmailChain(issuer).receipt));
  const signature = sign(null, message, privateKey);
  return (
    BARE_ROUNDS /
    measureSeconds(() => {
      for (let round = 0; round < BARE_ROUNDS; round += 1) verify(null, message, publicKey, signature);
    })
  );
}

/** The whole process, from spawn to exit. */
function verifyInBulk(command: readonly string[], count: number): { rate: number; megabytes: number } {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_MEMORY, ...command], {
    encoding: 'utf8',
  });
  const elapsed = (performance.now() - start) / 1000;
  const report = JSON.parse(stdout) as VerificationReport;
  if (!report.ok || report.count !== count) throw new Error(`The file did not verify: ${stdout}`);
  return { rate: (2 * count) / elapsed, megabytes: (Number(stderr) * 1024) / 1e6 };
}

function measureStartUp(command: readonly string[]): Line {
  // Extra certificates are read by every Node process as it starts, which would understate the ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const measureProcessMs = (args: readonly string[]): number =>
    1000 * measureSeconds(() => execFileSync(process.execPath, args, { env }));
  const rounds = Array.from({ length: START_UP_ROUNDS }, () => ({
    ours: measureProcessMs(command),
    bare: measureProcessMs(['-e', '0']),
  }));
  return createMaxRatioLine(3, {
    name: 'Verify one chain, whole process, against node -e 0',
    ours: computeMedian(rounds.map(({ ours: measured }) => measured)),
    baseline: computeMedian(rounds.map(({ bare }) => bare)),
    unit: 'ms',
  });
}

export default async function (): Promise<Line[]> {
  const directory = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  const [file, keys] = [join(directory, 'evidence.jsonl'), join(directory, 'keys.json')];
  const command = [
    join(import.meta.dirname, '..', manifest.bin.countersign),
    'verify',
    file,
    '--keys',
    keys,
    '--json',
  ];
  const issuer = createIssuer();
  const createMemoryLine = (label: string, measured: number): Line =>
    createMaxRatioLine(1, {
      name: `Peak memory verifying ${label}, against the limit`,
      ours: measured,
      baseline: MEMORY_LIMIT_MB,
      unit: 'MB',
    });

  function measureBulk(label: string, targetRatio: number): Line[] {
    const before = measureBaselineRate(issuer);
    const { rate, megabytes } = verifyInBulk(command, BULK_COUNT);
    const baseline = computeMedian([before, measureBaselineRate(issuer)]);
    const name = `Verify ${label}, against a bare node:crypto loop`;
    return [
      createMinRatioLine(targetRatio, { name, ours: rate, baseline, unit: 'signatures/s' }),
      createMemoryLine(label, megabytes),
    ];
  }

  try {
    writeFileSync(keys, JSON.stringify(issuer.manifest));
    await writeChains(file, issuer, 1);
    const lines = [measureStartUp(command)];
    await writeChains(file, issuer, BULK_COUNT);
    lines.push(...measureBulk('50,000 chains', 1.5));
    await writeExport(file, issuer, BULK_COUNT);
    lines.push(...measureBulk('an export of 50,000 chains', 1.6));
    await writeExport(file, issuer, MAX_CHAIN_COUNT);
    return [
      ...lines,
      createMemoryLine('an export of 200,000 chains', verifyInBulk(command, MAX_CHAIN_COUNT).megabytes),
    ];
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
