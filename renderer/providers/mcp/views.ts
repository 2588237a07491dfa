import { Wrench } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';
import { InputBanner } from './input-banner.tsx';

export const mcpViews: ProviderViews = {
  order: 30,
  icons: { 'mcp.*': Wrench },
  Preview: createLazyComponent(async () => (await import('./mcp-preview.tsx')).McpPreview),
  Banner: InputBanner,
  loadConnectionCard: async () => (await import('./servers-card.tsx')).ServersCard,
};
