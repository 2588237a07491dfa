/** The Node that a desktop package carries for the command line. It must run with no file beside it. */
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { getCachedDirectory } from '../client/launch/cache.ts';
import { Refusal } from '../shared/refusal.ts';

/** Homebrew, conda and Linux distributions link Node against libraries of their own. Official builds do not. */
export function isSelfContained(variables: object = process.config.variables): boolean {
  return !Object.entries(variables).some(([name, value]) => name.startsWith('node_shared') && value === true);
}

async function downloadFile(url: string): Promise<Buffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Refusal('no_node', `${url} answered with status ${response.status}.`);
  return Buffer.from(await response.bytes());
}

/** Returns the executable of the official build of this Node's version, which is downloaded once. */
export async function downloadOfficialNode(distributionUrl = 'https://nodejs.org/dist'): Promise<string> {
  const isWindows = process.platform === 'win32';
  const name = `node-${process.version}-${isWindows ? 'win' : process.platform}-${process.arch}`;
  const directory = await getCachedDirectory(name, async (temporaryDirectory) => {
    const fileName = `${name}.${isWindows ? 'zip' : 'tar.gz'}`;
    const archive = await downloadFile(`${distributionUrl}/${process.version}/${fileName}`);
    const checksums = await downloadFile(`${distributionUrl}/${process.version}/SHASUMS256.txt`);
    if (!checksums.includes(`${hash('sha256', archive)}  ${fileName}`))
      throw new Refusal(
        'integrity',
        `${fileName} does not have its published digest, so it was not unpacked.`,
      );
    writeFileSync(join(temporaryDirectory, fileName), archive);
    execFileSync('tar', ['-xf', fileName], { cwd: temporaryDirectory });
    return join(temporaryDirectory, name);
  });
  return join(directory, isWindows ? 'node.exe' : 'bin/node');
}

/** Copies a self-contained Node and its licence into `outputDirectory`, and checks that the copy starts. */
export async function stageNode(outputDirectory: string): Promise<void> {
  const source = isSelfContained() ? process.execPath : await downloadOfficialNode();
  const copy = join(outputDirectory, basename(source));
  mkdirSync(outputDirectory, { recursive: true });
  copyFileSync(source, copy);
  const licence = ['LICENSE', '../LICENSE'].map((path) => join(dirname(source), path)).find(existsSync);
  if (licence) copyFileSync(licence, join(outputDirectory, 'LICENSE'));
  execFileSync(copy, ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] });
}
