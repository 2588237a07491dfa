import { join } from 'node:path';
import { dialog, shell, systemPreferences, type OpenDialogOptions } from 'electron';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { checkNotWorkspaceFile } from '../../client/export/write-file.ts';
import { isLoopbackHost } from '../../shared/loopback.ts';
import { Refusal } from '../../shared/refusal.ts';
import { checkOutsideWorkspace } from '../keys/files.ts';
import type { Lifecycle } from '../workspace/lifecycle.ts';
import type { Host } from './host.ts';
import type { LaunchOptions } from './launch.ts';
import type { MainWindow } from './window.ts';

/** A packaged app cannot run as Node (that fuse is off), so it carries one. Otherwise the launcher names its own. */
function getNodePath({ packaged }: LaunchOptions): string {
  if (packaged)
    return join(process.resourcesPath, 'runtime', process.platform === 'win32' ? 'node.exe' : 'node');
  return process.env['COUNTERSIGN_NODE'] ?? 'node';
}

async function openExternal(url: string): Promise<void> {
  if (!URL.canParse(url) || new URL(url).protocol !== 'https:') {
    throw new Refusal('unsafe_link', 'Only https addresses are opened in the browser.');
  }
  await shell.openExternal(new URL(url).href);
}

async function openBrowser(address: string): Promise<void> {
  const url = URL.parse(address);
  await (url?.protocol === 'http:' && isLoopbackHost(url.hostname)
    ? shell.openExternal(url.href)
    : openExternal(address));
}

export function createHost(launch: LaunchOptions, window: MainWindow, lifecycle: Lifecycle): Host {
  const choosePath = async (options: OpenDialogOptions): Promise<string | null> =>
    (await dialog.showOpenDialog(window.open(), options)).filePaths[0] ?? null;
  const hasTouchId = process.platform === 'darwin' && systemPreferences.canPromptTouchID();
  return {
    lifecycle,
    getWorkspace: () => lifecycle.getWorkspace(),
    emit: (name, event) => window.emit(name, event),
    async chooseSavePath(defaultPath, filter) {
      const { canceled, filePath } = await dialog.showSaveDialog(window.open(), {
        defaultPath,
        filters: [filter],
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      });
      if (canceled) return null;
      checkOutsideWorkspace(lifecycle.getState().home, filePath);
      checkNotWorkspaceFile(filePath);
      return filePath;
    },
    chooseFile: (filter) => choosePath({ filters: [filter], properties: ['openFile'] }),
    chooseDirectory: () => choosePath({ properties: ['openDirectory', 'createDirectory'] }),
    openExternal,
    openBrowser,
    promptTouchId: hasTouchId ? (reason) => systemPreferences.promptTouchID(reason) : null,
    cli: { command: getNodePath(launch), args: [resolveBuiltFile('cli/main.js')] },
  };
}
