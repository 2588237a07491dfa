import { MessageSquare } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const chatViews: ProviderViews = {
  order: 25,
  icons: { 'chat.message.post': MessageSquare },
  Preview: createLazyComponent(async () => (await import('./components.tsx')).ChatPreview),
  loadConnectionCard: async () => (await import('./components.tsx')).ChatCard,
};
