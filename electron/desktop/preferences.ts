import Store from 'electron-store';
import { z } from 'zod';
import { preferencesSchema, type Preferences } from '../../shared/ipc/desktop.ts';

const windowStateSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() }),
  maximised: z.boolean(),
});
export type WindowState = z.infer<typeof windowStateSchema>;

/** Anyone can edit the file, so a value that does not parse reads as its default. */
const { shape } = preferencesSchema;
const storedSchema = z.object({
  theme: shape.theme.catch('system'),
  notifications: shape.notifications.catch(true),
  start_at_login: shape.start_at_login.catch(false),
  diff_layout: shape.diff_layout.catch('unified'),
  checklist_dismissed: shape.checklist_dismissed.catch(false),
  receipt_verified: shape.receipt_verified.catch(false),
});

export class PreferenceStore {
  readonly #store = new Store({ name: 'preferences', clearInvalidConfig: true });

  get(): Preferences {
    return storedSchema.parse(this.#store.store);
  }

  set(changes: Partial<Preferences>): void {
    this.#store.set(storedSchema.parse({ ...this.get(), ...changes }));
  }

  getWindowState(): WindowState | undefined {
    return windowStateSchema.safeParse(this.#store.get('window')).data;
  }

  setWindowState(state: WindowState): void {
    this.#store.set('window', state);
  }
}
