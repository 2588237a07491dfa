import { z } from 'zod';
import { defineChannel } from '../ipc-channel.ts';

/** Preferences are stored unsigned, so none of them may confer authority. */
export const preferencesSchema = z.strictObject({
  theme: z.enum(['system', 'light', 'dark']),
  notifications: z.boolean(),
  start_at_login: z.boolean(),
  diff_layout: z.enum(['unified', 'split']),
  checklist_dismissed: z.boolean(),
  /** The window has verified a receipt, which is the last step of the first-run checklist. */
  receipt_verified: z.boolean(),
});
export type Preferences = z.infer<typeof preferencesSchema>;

export type AppInfo = {
  readonly version: string;
  readonly electron: string;
  /** `darwin`, `win32` or `linux`. */
  readonly platform: string;
  readonly home: string;
  readonly log_file: string;
  /** Launched with `--practice`. Such a workspace cannot start at login. */
  readonly practice: boolean;
  /** Why notifications cannot show, if that is known. */
  readonly notification_problem: string | null;
};

export const desktopChannels = {
  'preferences.get': defineChannel(z.void()).withResult<Preferences>(),
  /** Returns all preferences after the update. The theme reaches the page as `prefers-color-scheme`. */
  'preferences.set': defineChannel(preferencesSchema.partial()).withResult<Preferences>(),
  'app.info': defineChannel(z.void()).withResult<AppInfo>(),
  'app.copy': defineChannel(z.strictObject({ text: z.string() })).withResult(),
  /** Shows the log file in the system's file manager. */
  'app.show-log': defineChannel(z.void()).withResult(),
};
