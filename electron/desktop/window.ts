import { join } from 'node:path';
import { BrowserWindow, ipcMain, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron';
import type { Reply } from '../../shared/ipc-channel.ts';
import type { Events } from '../../shared/ipc/contract.ts';
import type { LaunchOptions } from './launch.ts';
import { PAGE_URL } from './session.ts';
import { CALL_CHANNEL, CANCEL_CHANNEL, EVENT_CHANNEL } from './ipc-channels.ts';

export interface WindowServices {
  /** Answers a call from the page. */
  readonly dispatchCall: (name: unknown, params: unknown, signal: AbortSignal) => Promise<Reply<unknown>>;
  /** Places and shows a window that has just been made. */
  readonly presentWindow: (window: BrowserWindow) => void;
}

/** The app's one window. Closing it destroys the page; the gate runs on, and `open` makes another. */
export class MainWindow {
  readonly #launch: LaunchOptions;
  #window: BrowserWindow | undefined;
  #loaded: Promise<void> = Promise.resolve();
  #resolveServices: (services: WindowServices) => void = () => {};
  /** The first window is created before the services exist, so that both start concurrently. */
  readonly #services = new Promise<WindowServices>((resolve) => (this.#resolveServices = resolve));

  /** The calls in progress, by the id that the page gave each. */
  readonly #calls = new Map<unknown, AbortController>();

  constructor(launch: LaunchOptions) {
    this.#launch = launch;
    ipcMain.handle(
      CALL_CHANNEL,
      async (event, name: unknown, params: unknown, callId: unknown): Promise<Reply<unknown>> => {
        if (!this.#isFromPage(event)) {
          return { ok: false, code: 'untrusted_sender', message: "Only the app's own page may call it." };
        }
        const controller = new AbortController();
        if (callId) this.#calls.set(callId, controller);
        const reply = await (await this.#services).dispatchCall(name, params, controller.signal);
        this.#calls.delete(callId);
        return reply;
      },
    );
    ipcMain.on(CANCEL_CHANNEL, (event, callId: unknown) => {
      if (this.#isFromPage(event)) this.#calls.get(callId)?.abort();
    });
  }

  setServices(services: WindowServices): void {
    this.#resolveServices(services);
  }

  get current(): BrowserWindow | undefined {
    return this.#window;
  }

  /** Resolves once the page has loaded, or at once if no window has been opened. */
  waitUntilLoaded(): Promise<void> {
    return this.#loaded;
  }

  /** Brings the window to the front, making it first if it is closed. */
  open(): BrowserWindow {
    if (!this.#window) return this.#createWindow();
    if (this.#window.isMinimized()) this.#window.restore();
    this.#window.show();
    return this.#window;
  }

  /** Nothing is sent while the window is closed: a new page reads everything afresh. */
  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    this.#window?.webContents.send(EVENT_CHANNEL, name, event);
  }

  /** Opens the window, and sends the event once its page has loaded. */
  openWithEvent<Name extends 'navigate' | 'command'>(name: Name, event: Events[Name]): void {
    this.open();
    void this.#loaded.then(() => this.emit(name, event));
  }

  #isFromPage({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean {
    return senderFrame === this.#window?.webContents.mainFrame && senderFrame.url.split('#')[0] === PAGE_URL;
  }

  #createWindow(): BrowserWindow {
    const window = new BrowserWindow({
      title: 'Countersign',
      width: 1240,
      height: 800,
      minWidth: 720,
      minHeight: 480,
      show: false,
      autoHideMenuBar: true,
      webPreferences: {
        preload: join(import.meta.dirname, '../preload/preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
        devTools: !this.#launch.packaged,
      },
    });
    this.#window = window;
    window.on('closed', () => (this.#window = undefined));
    // Loading fails only when the window is closed or reloaded meanwhile.
    this.#loaded = window.loadURL(PAGE_URL).catch(() => {});
    void this.#services.then(({ presentWindow }) => window.isDestroyed() || presentWindow(window));
    return window;
  }
}
