import {
  Menu,
  shell,
  type BrowserWindow,
  type ContextMenuParams,
  type MenuItemConstructorOptions as Item,
} from 'electron';
import type { Events, Screen } from '../../shared/ipc/contract.ts';
import type { LaunchOptions } from './launch.ts';
import { getLogFilePath } from './log-file.ts';
import type { MainWindow } from './window.ts';

const SEPARATOR: Item = { type: 'separator' };
const NUMBERED_SCREENS: readonly (readonly [string, Screen])[] = [
  ['Inbox', 'inbox'],
  ['Missions', 'missions'],
  ['History', 'history'],
  ['Rules', 'rules'],
  ['Plans and Tasks', 'work'],
  ['Agents', 'agents'],
  ['Connections', 'connections'],
  ['Verify', 'verify'],
  ['Settings', 'settings'],
];

/** No menu item decides anything: approval needs the request on screen. */
export function installMenu(window: MainWindow, launch: LaunchOptions): void {
  const createNavigationItem = (label: string, screen: Screen, key: string): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click: () => window.openWithEvent('navigate', { screen }),
  });
  const createCommandItem = (label: string, name: Events['command'], key: string): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click: () => window.openWithEvent('command', name),
  });
  const settings = createNavigationItem('Settings…', 'settings', ',');
  const exportEvidence = createCommandItem('Export Evidence…', 'export', 'E');
  const appMenus: Item[] =
    process.platform === 'darwin'
      ? [
          {
            role: 'appMenu',
            submenu: [
              { role: 'about' },
              settings,
              SEPARATOR,
              { role: 'hide' },
              { role: 'hideOthers' },
              SEPARATOR,
              { role: 'quit' },
            ],
          },
          { label: 'File', submenu: [exportEvidence, SEPARATOR, { role: 'close' }] },
        ]
      : [
          {
            label: '&File',
            submenu: [exportEvidence, settings, SEPARATOR, { role: 'close' }, { role: 'quit' }],
          },
        ];

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...appMenus,
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          ...NUMBERED_SCREENS.map(([label, screen], index) =>
            createNavigationItem(label, screen, String(index + 1)),
          ),
          createCommandItem('Search History', 'search', 'F'),
          SEPARATOR,
          { role: 'resetZoom' },
          { role: 'zoomIn' },
          { role: 'zoomOut' },
          { role: 'togglefullscreen' },
          ...(launch.packaged ? [] : [SEPARATOR, { role: 'toggleDevTools' } as const]),
        ],
      },
      { role: 'windowMenu' },
      {
        role: 'help',
        submenu: [
          createCommandItem('Keyboard Shortcuts', 'shortcuts', '/'),
          { label: 'Show Log File', click: () => shell.showItemInFolder(getLogFilePath(launch.home)) },
        ],
      },
    ]),
  );
}

export function showContextMenu(
  window: BrowserWindow,
  { isEditable, selectionText }: ContextMenuParams,
): void {
  if (!isEditable && !selectionText) return;
  const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
  Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
}
