import { ArrowDownToLine, GitCommitVertical } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const gitViews: ProviderViews = {
  order: 22,
  icons: { 'git.ref.push': GitCommitVertical, 'git.repository.fetch': ArrowDownToLine },
  Preview: createLazyComponent(async () => (await import('./git-preview.tsx')).GitPreview),
  listProjectClauses: async (context) => (await import('./project-clauses.ts')).listProjectClauses(context),
  loadConnectionCard: async () => (await import('./hosts-card.tsx')).GitHostsCard,
};
