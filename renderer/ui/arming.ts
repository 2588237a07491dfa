/** How long a target must be on screen before it can be decided. */
export const ARMING_MS = 500;
