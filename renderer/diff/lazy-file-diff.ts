import { createLazyComponent } from '../ui/index.ts';

/** Most tool calls and most servers have no diff to show. */
export const FileDiff = createLazyComponent(async () => (await import('./index.tsx')).FileDiff);
