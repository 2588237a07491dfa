import { z } from 'zod';

const DAY_SECONDS = 24 * 60 * 60;

/** The principal's settings for one capability. They can only be stricter than the capability's own. */
export const policySettingSchema = z.strictObject({
  always_ask: z.boolean(),
  step_up: z.boolean(),
  expiry_seconds: z
    .int()
    .min(60)
    .max(30 * DAY_SECONDS),
});
export type PolicySetting = z.infer<typeof policySettingSchema>;

export const DEFAULT_POLICY: PolicySetting = {
  always_ask: false,
  step_up: false,
  expiry_seconds: DAY_SECONDS,
};
