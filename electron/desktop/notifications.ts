import { app, Notification } from 'electron';
import type { Attention } from '../workspace/workspace-events.ts';
import { NoticeBatcher, type Notice } from './notices.ts';
import type { PreferenceStore } from './preferences.ts';
import type { MainWindow } from './window.ts';

/** Linux notification servers read a body as markup, with links and images. */
function escapeMarkup(body: string): string {
  if (process.platform !== 'linux') return body;
  return body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** At most one notification is up, and none while the window has focus. */
export class Notifier {
  readonly #window: MainWindow;
  readonly #notices: NoticeBatcher;
  #current: Notification | undefined;
  #failure: string | null = null;

  constructor(window: MainWindow, preferences: PreferenceStore) {
    this.#window = window;
    this.#notices = new NoticeBatcher((notice) => {
      if (preferences.get().notifications && Notification.isSupported()) this.#showNotice(notice);
    });
    app.on('browser-window-focus', () => {
      this.#notices.clear();
      this.#current?.close();
    });
  }

  announceArrival(arrival: Attention): void {
    if (!this.#window.current?.isFocused()) this.#notices.add(arrival);
  }

  /** Why notifications cannot show, or null if nothing says so. */
  getProblem(): string | null {
    return Notification.isSupported() ? this.#failure : 'This system has no notification service.';
  }

  #setFailure(failure: string | null): void {
    if (failure === this.#failure) return;
    this.#failure = failure;
    this.#window.emit('changed', null);
  }

  #showNotice({ title, body, opens }: Notice): void {
    this.#current?.close();
    this.#current = new Notification({ title, body: escapeMarkup(body) })
      .on('click', () => this.#window.openWithEvent('navigate', opens))
      .on('show', () => this.#setFailure(null))
      // macOS refuses the notifications of an app that is not signed.
      .on('failed', (_event, error) => this.#setFailure(`The system refused the last one (${error}).`));
    this.#current.show();
  }
}
