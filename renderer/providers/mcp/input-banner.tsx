import type { ReactNode } from 'react';
import { useCall } from '../../bridge.ts';
import { createLazyComponent } from '../../ui/lazy-component.tsx';

const InputPrompt = createLazyComponent(async () => (await import('./input-prompt.tsx')).InputPrompt);

/** Shown on every screen, since a call waits for the response. */
export function InputBanner(): ReactNode {
  const requests = useCall('servers.list-input-requests').data ?? [];
  return requests.length > 0 && <InputPrompt requests={requests} />;
}
