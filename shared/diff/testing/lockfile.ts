import { createHash } from 'node:crypto';

export const LINES_PER_PACKAGE = 13;

/** Returns a package-lock.json with one entry for each of `packageIds`, most of whose lines repeat. */
export function createLockfile(
  packageIds: readonly number[],
  getVersion: (packageId: number) => string = (packageId) => `1.${packageId % 7}.0`,
): string {
  const entries = packageIds.map((packageId) => {
    const [name, version] = [`package-${packageId}`, getVersion(packageId)];
    const entry = {
      version,
      resolved: `https://registry.example/${name}/-/${name}-${version}.tgz`,
      integrity: `sha512-${createHash('sha512').update(`${name}@${version}`).digest('base64')}`,
      dev: true,
      license: packageId % 5 === 0 ? 'ISC' : 'MIT',
      dependencies: { [`package-${packageId % 11}`]: '^1.0.0' },
      engines: { node: `>=${18 + (packageId % 3) * 2}` },
    };
    return [`node_modules/${name}`, entry] as const;
  });
  return `${JSON.stringify({ lockfileVersion: 3, packages: Object.fromEntries(entries) }, null, 2)}\n`;
}
