import { FilePen, SquareTerminal, Wrench } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const hostViews: ProviderViews = {
  order: 40,
  icons: { 'host.*': Wrench, 'host.command.run': SquareTerminal, 'host.file.edit': FilePen },
  Preview: createLazyComponent(async () => (await import('./host-preview.tsx')).HostPreview),
  listProjectClauses: async ({ project }) =>
    (await import('./project-clauses.ts')).listProjectClauses(project),
  loadConnectionCard: async () => (await import('./capabilities-card.tsx')).CapabilitiesCard,
};
