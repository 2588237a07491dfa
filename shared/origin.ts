export const ORIGINS = ['interactive', 'scheduled', 'webhook', 'action_step'] as const;
export type Origin = (typeof ORIGINS)[number];
