import { spawnSync } from 'node:child_process';

type Feature = 'symbolic links' | 'file modes' | 'a POSIX shell' | 'openssl' | 'bubblewrap';

const reported = new Set<Feature>();

/** Why a system cannot run the tests that need `feature`, or null. On Linux `npm test` installs what they need. */
export function findSkipReason(feature: Feature, platform = process.platform): string | null {
  if (platform === 'linux') return null;
  if (feature === 'bubblewrap') return 'it runs only on Linux';
  if (feature === 'openssl')
    return spawnSync('openssl', ['version'], { encoding: 'utf8' }).stdout?.startsWith('OpenSSL 3')
      ? null
      : 'OpenSSL 3 is not on PATH';
  if (platform !== 'win32') return null;
  return feature === 'symbolic links' ? 'Windows grants them only to administrators' : 'Windows lacks that';
}

/** For `test.skipIf`. It prints what is skipped and why, once for each feature. */
export function lacksFeatures(...features: Feature[]): boolean {
  const missing = features.filter((feature) => findSkipReason(feature) !== null);
  for (const feature of missing.filter((feature) => !reported.has(feature))) {
    reported.add(feature);
    console.warn(`Skipping the tests that need ${feature}: ${findSkipReason(feature)}.`);
  }
  return missing.length > 0;
}
