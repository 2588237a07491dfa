import { readFileSync } from 'node:fs';
import { app } from 'electron';
import { expect, onTestFinished, test, vi } from 'vitest';
import { setStartAtLogin } from './login.ts';
import { Notifier } from './notifications.ts';
import { onSessionEnd, registerWithSystem, wasOpenedAtLogin } from './platform.ts';

const instances = vi.hoisted(() => []);
vi.mock('electron', async () => {
  const { EventEmitter } = await import('node:events');
  class Recorded extends EventEmitter {
    static isSupported = () => true;
    show() {}
    close() {}
    constructor() {
      super();
      instances.push(this);
    }
  }
  const getLoginItemSettings = () => ({ wasOpenedAtLogin: true });
  return {
    app: { on() {}, setLoginItemSettings: vi.fn(), setAppUserModelId: vi.fn(), getLoginItemSettings },
    BaseWindow: Recorded,
    Notification: Recorded,
  };
});

const launch = { home: 'C:\\Users\\Sam Lee\\.countersign', packaged: true, practice: false };

test('a Windows login item gets its arguments unquoted', () => {
  setStartAtLogin(true, launch, { command: 'node', args: [] }, 'win32');
  expect(app.setLoginItemSettings).toHaveBeenCalledWith({
    openAtLogin: true,
    path: process.execPath,
    args: [`--home=${launch.home}`, '--hidden'],
  });
});

test("on Windows, the app user model id is the installer's", () => {
  registerWithSystem(launch, 'linux');
  registerWithSystem(launch, 'win32');
  const appId = /^appId: (\S+)/m.exec(readFileSync('electron-builder.yml', 'utf8'))[1];
  expect(app.setAppUserModelId.mock.calls).toEqual([[appId]]);
});

test('a Windows shutdown closes the workspace although no window is open', () => {
  const close = vi.fn();
  onSessionEnd(close, 'win32');
  instances.at(-1).emit('session-end');
  expect(close).toHaveBeenCalledOnce();
});

test('only macOS is asked whether the app was opened at login', () => {
  expect(['darwin', 'win32', 'linux'].filter((platform) => wasOpenedAtLogin(platform))).toEqual(['darwin']);
});

test('a notification that the system refuses is reported until one shows', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const notifier = new Notifier({ emit() {} }, { get: () => ({ notifications: true }) });
  notifier.announceArrival({ kind: 'action', id: 'exec_1', agent_name: 'Agent', title: 'Send' });
  vi.runOnlyPendingTimers();
  expect(notifier.getProblem()).toBeNull();
  instances.at(-1).emit('failed', {}, 'UNErrorDomain 1');
  expect(notifier.getProblem()).toContain('UNErrorDomain 1');
  instances.at(-1).emit('show');
  expect(notifier.getProblem()).toBeNull();
});
