import { z } from 'zod';
import type { AccountRef } from '../../accounts/account.ts';
import { defineChannel } from '../../ipc-channel.ts';

const hostSettingsSchema = z.strictObject({
  server: z.string().trim().min(1).max(500),
  username: z.string().trim().min(1).max(200),
  token: z.string().trim().min(1).max(8000),
});
export type GitHostSettings = z.infer<typeof hostSettingsSchema>;

export interface GitHostView {
  readonly id: string;
  /** `user@host`. */
  readonly name: string;
  readonly origin: string;
  readonly username: string;
}

/** A repository that a project's remote names, with one of the connected accounts that can reach it. */
export interface ProjectRemote {
  readonly repository: string;
  readonly account: AccountRef;
}

export const gitChannels = {
  'git.project-remotes': defineChannel(z.strictObject({ project: z.string().max(4096) })).withResult<
    ProjectRemote[]
  >(),
  'git.hosts': defineChannel(z.void()).withResult<GitHostView[]>(),
  'git.connect': defineChannel(hostSettingsSchema).withResult(),
  'git.disconnect': defineChannel(z.strictObject({ id: z.string().max(400) })).withResult(),
};
