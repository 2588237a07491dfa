import { join } from 'node:path';
import { app, Menu, protocol, session, type ProtocolResponse } from 'electron';
import { CODE_CACHE_DIRECTORY } from '../../client/code-cache.ts';
import type { LaunchOptions } from './launch.ts';

const SCHEME = 'app';
export const PAGE_URL = `${SCHEME}://countersign/index.html`;
const PAGE_DIRECTORY = join(import.meta.dirname, '../renderer');

/** HTML mail is shown in a sandboxed `srcdoc` frame, which inherits this policy and needs its inline styles. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

function resolvePageFile(url: string): ProtocolResponse {
  // URL parsing removes dot segments and nothing is decoded, so `path` stays inside `PAGE_DIRECTORY`.
  const path = join(PAGE_DIRECTORY, new URL(url).pathname);
  return { path, headers: { 'content-security-policy': CONTENT_SECURITY_POLICY } };
}

/** Applies the settings that Electron accepts only before its `ready` event. */
export function prepareSession({ packaged }: LaunchOptions): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: !packaged } },
  ]);
  // No policy governs DNS prefetching. Providers use Node's network stack, which this leaves alone.
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
  Menu.setApplicationMenu(null);
}

/** The page gets its own files and nothing else: no network, permission, download, navigation or new window. */
export function secureSession({ packaged }: LaunchOptions): void {
  const { defaultSession } = session;
  // Chromium's default is in the workspace directory, which may be writable where the page's files are not.
  if (!packaged) defaultSession.setCodeCachePath(join(PAGE_DIRECTORY, CODE_CACHE_DIRECTORY));
  // Its successor, `protocol.handle`, loads Node's fetch and streams each file through this thread, which slows the
  // launch.
  protocol.registerFileProtocol(SCHEME, ({ url }, callback) => callback(resolvePageFile(url)));
  defaultSession.webRequest.onBeforeRequest(
    { urls: ['http://*/*', 'https://*/*', 'ws://*/*', 'wss://*/*', 'file:///*'] },
    (_request, callback) => callback({ cancel: true }),
  );
  defaultSession.setPermissionRequestHandler((_contents, _permission, callback) => callback(false));
  defaultSession.setPermissionCheckHandler(() => false);
  defaultSession.on('will-download', (event) => event.preventDefault());
  // The spelling checker downloads its dictionaries.
  defaultSession.setSpellCheckerLanguages([]);

  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
    contents.on('will-frame-navigate', (event) => {
      if (event.url !== (event.isMainFrame ? PAGE_URL : 'about:srcdoc')) event.preventDefault();
    });
  });
}
