import { resolveBuiltFile } from '../client/built-file.ts';
import { hasDisplay } from '../client/launch/display.ts';
import { runChild } from '../client/launch/service.ts';
import { hasKeychain } from '../practice/keychain.ts';
import { installSystemPackages } from './apt.ts';
import { buildBundles } from './bundle.ts';

const flags = process.argv.slice(2);

installSystemPackages([
  'electron',
  'git',
  'unzip',
  ...(hasDisplay() ? [] : (['display'] as const)),
  ...(hasDisplay() && (await hasKeychain()) ? [] : (['keychain'] as const)),
]);
await buildBundles();

if (hasDisplay() || flags.length > 0) {
  // npm runs scripts in the package root, but a relative --home must resolve against the caller's directory.
  process.chdir(process.env['INIT_CWD'] ?? '.');
  process.exitCode = await runChild(process.execPath, [resolveBuiltFile('cli/main.js'), 'app', ...flags]);
} else {
  await (await import('./tour.ts')).playTour();
}
