import { Mail, MailOpen, MailPlus, MailSearch } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const mailViews: ProviderViews = {
  order: 10,
  icons: {
    'email.send.external': Mail,
    'gmail.draft.create': MailPlus,
    'email.message.search': MailSearch,
    'email.message.read': MailOpen,
  },
  Preview: createLazyComponent(async () => (await import('./mail-preview.tsx')).MailPreview),
  Editor: createLazyComponent(async () => (await import('./mail-editor.tsx')).MailEditor),
  GrantFields: createLazyComponent(async () => (await import('./reading-grants.tsx')).ReadingGrants),
  loadConnectionCard: async () => (await import('./mail-card.tsx')).MailCard,
};
