import { ListChecks } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const localViews: ProviderViews = {
  order: 60,
  icons: { 'agent.plan.prepare': ListChecks, 'mission.task.update.local': ListChecks },
  Preview: createLazyComponent(async () => (await import('./local-preview.tsx')).LocalPreview),
};
