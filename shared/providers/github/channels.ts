import { z } from 'zod';
import { accountNameSchema } from '../../accounts/account.ts';
import { clientIdSchema } from '../../accounts/oauth-client.ts';
import { approvalPolicySchema, type PullRequestReviewStatus } from './approval-policy.ts';
import { defineChannel } from '../../ipc-channel.ts';

export const githubSettingsSchema = z.strictObject({
  /** `https://github.com`, or the address of an Enterprise Server. */
  server: z.string().trim().min(1).max(500),
  token: z.string().trim().min(1).max(10_000),
  /** The account whose credential this replaces. Without it, a new login is added as another account. */
  replaces: accountNameSchema.optional(),
});
export type GitHubSettings = z.infer<typeof githubSettingsSchema>;

const targetSchema = githubSettingsSchema.omit({ token: true });
const signInSchema = targetSchema.extend({ client_id: clientIdSchema });
export type GitHubSignIn = z.infer<typeof signInSchema>;
/** With `log_out`, the CLI then forgets the token, so that an agent cannot get it there. */
const cliTakeoverSchema = targetSchema.extend({ log_out: z.boolean() });
export type CliTakeover = z.infer<typeof cliTakeoverSchema>;

export interface GitHubAccountStatus {
  /** The OAuth client of a sign-in. Absent for a token. */
  readonly client_id?: string;
  readonly account: string;
  readonly server: string;
  /** The error of the last GitHub request. The next successful request clears it. */
  readonly problem: string | null;
}

export interface GitHubStatus {
  readonly accounts: readonly GitHubAccountStatus[];
  /** The principal's own minimum for every merge. */
  readonly required_reviews: number;
}

/** A pull request as it is now, and what would stop its merge. */
export interface MergeReadiness {
  readonly standing: PullRequestReviewStatus;
  readonly obstacles: readonly string[];
}

const byAccount = z.strictObject({ account: accountNameSchema });

export const githubChannels = {
  'github.status': defineChannel(z.void()).withResult<GitHubStatus>(),
  /** Validates the token with GitHub before storing it. */
  'github.connect': defineChannel(githubSettingsSchema).withResult(),
  /** The device flow. Its code comes in a `user-code` event. */
  'github.sign-in': defineChannel(signInSchema).withResult(),
  'github.has-cli': defineChannel(z.void()).withResult<boolean>(),
  'github.take-over-cli': defineChannel(cliTakeoverSchema).withResult<{ is_logged_out: boolean }>(),
  'github.test': defineChannel(byAccount).withResult(),
  'github.disconnect': defineChannel(byAccount).withResult(),
  'github.require-reviews': defineChannel(
    approvalPolicySchema.pick({ required_reviews: true }).required(),
  ).withResult(),
  /** `id` is that of a merge action. */
  'github.merge-readiness': defineChannel(z.strictObject({ id: z.string() })).withResult<MergeReadiness>(),
};
