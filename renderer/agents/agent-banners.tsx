import type { ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { createLazyComponent } from '../ui/index.ts';

// Their imports include zod, which the first screen does not need.
const MissingGrantOffer = createLazyComponent(
  async () => (await import('./missing-grant.tsx')).MissingGrantOffer,
);
const StaleSetupBanner = createLazyComponent(
  async () => (await import('./stale-setup-banner.tsx')).StaleSetupBanner,
);

/** Banners for problems that block an agent. The Agents screen shows these on its cards instead. */
export function AgentBanners(): ReactNode {
  const [staleProgram] = useCall('setup.stale').data ?? [];
  const missingGrant = useCall('agents.missing-grants').data?.find(({ dismissed }) => !dismissed);
  return (
    <>
      {staleProgram && <StaleSetupBanner program={staleProgram} />}
      {missingGrant && <MissingGrantOffer banner view={missingGrant} />}
    </>
  );
}
