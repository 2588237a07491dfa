// `node scripts/run.js NAME` installs the packages if need be, then runs scripts/NAME.ts in this process.
// It is plain JavaScript so that a Node which cannot strip types still reaches the version check.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const readJsonFile = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined);
const resolveFromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function isInstalled() {
  // A link is somebody's shared installation, which `npm ci` would empty.
  if (lstatSync(resolveFromRoot('node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  const { packages } = readJsonFile(resolveFromRoot('package-lock.json'));
  return Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies })
    .map((name) => `node_modules/${name}`)
    .every(
      (path) => readJsonFile(resolveFromRoot(`${path}/package.json`))?.version === packages[path].version,
    );
}

if (Number.parseInt(process.versions.node) < 26) {
  console.error(`Countersign needs Node 26 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

if (!isInstalled()) {
  console.error('Installing packages');
  // Every native module ships prebuilt, so no install script needs to run.
  const { status } = spawnSync(
    'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error',
    {
      cwd: resolveFromRoot(''),
      shell: true,
      stdio: ['ignore', 2, 2],
    },
  );
  if (status !== 0) process.exit(1);
}

const [name] = process.argv.splice(2, 1);
await import(`./${name}.ts`).catch((error) => {
  console.error(error.name === 'Refusal' ? error.message : error);
  process.exit(1);
});
