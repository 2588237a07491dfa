/** Translates a run's limits into the configuration of `@anthropic-ai/sandbox-runtime`. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { isWithin } from '../../shared/paths.ts';
import { Refusal } from '../../shared/refusal.ts';
import { resolveBuiltFile } from '../built-file.ts';
import { GATE_HOST } from '../run-endpoint.ts';
import type { FileView } from './file-view.ts';
import { PUBLISH_HOST } from './published-ports.ts';
import type { Tools } from './tools.ts';

/** The runtime makes these writable by default, although they are shared with the outside. */
const SHARED_PATHS = ['/tmp/claude', '/private/tmp/claude'];

/** Without the mark, the runtime reads `[` and `*` in a path as a pattern. */
function markLiteral(paths: readonly string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].map((path) => ({ path: path.replace(/(?<=.)\/$/, ''), literal: true }));
}

/** Without this helper the runtime only warns, and leaves every Unix socket reachable. */
function requireSeccompHelper(): string {
  const path = join(resolveBuiltFile('cli/main.js'), '../vendor/seccomp', process.arch, 'apply-seccomp');
  if (existsSync(path)) return path;
  throw new Refusal(
    'unsupported_platform',
    `The sandbox needs ${path}, which exists for x64 and arm64, so the command was not run.`,
  );
}

export function createRuntimeConfig(
  view: FileView,
  modelHosts: readonly string[],
  relaySocket: string,
  tools: Tools,
): SandboxRuntimeConfig {
  const { writablePaths, hiddenPaths, readablePaths, protectedPaths, maskedFiles } = view;
  const isLinux = process.platform === 'linux';
  // The runtime mounts a readable directory over the writable ones in it. Listing those as hidden mounts them again.
  const coveredPaths = writablePaths.filter((path) => readablePaths.some((root) => isWithin(path, root)));
  return {
    network: {
      allowedDomains: [GATE_HOST, PUBLISH_HOST, ...modelHosts],
      deniedDomains: [],
      mitmProxy: { socketPath: relaySocket, domains: [GATE_HOST, PUBLISH_HOST] },
      allowLocalBinding: true,
    },
    filesystem: {
      allowWrite: markLiteral(writablePaths),
      denyWrite: markLiteral([
        ...protectedPaths,
        ...(isLinux ? SHARED_PATHS.filter(existsSync) : SHARED_PATHS),
      ]),
      denyRead: markLiteral([...hiddenPaths, ...(isLinux ? coveredPaths : [])]),
      allowRead: markLiteral([...readablePaths, ...(isLinux ? [] : writablePaths)]),
    },
    credentials: {
      files: maskedFiles.map(({ path, credentials }) => ({
        path,
        mode: 'mask',
        extract: `(${credentials
          .toSorted((a, b) => b.length - a.length)
          .map((text) => RegExp.escape(text))
          .join('|')})`,
        onExtractNoMatch: 'deny',
        injectHosts: [],
      })),
    },
    allowPty: true,
    ...(isLinux && {
      bwrapPath: tools.bwrap,
      socatPath: tools.socat,
      ripgrep: { command: tools.rg },
      seccomp: { applyPath: requireSeccompHelper() },
    }),
  };
}
