import type { ComponentType, ReactNode } from 'react';
import { PROVIDER_VIEWS } from '../providers/index.ts';
import { Page } from '../ui/index.ts';

/** Loads every provider's card before the screen renders, so that no card shifts another. */
export async function loadConnectionsScreen(): Promise<ComponentType> {
  const cards = await Promise.all(PROVIDER_VIEWS.flatMap((views) => views.loadConnectionCard?.() ?? []));
  return function ConnectionsScreen(): ReactNode {
    return (
      <Page title="Connections">
        <p className="muted">
          Countersign holds these credentials, encrypted, and uses them itself. No agent ever sees them.
        </p>
        {cards.map((ConnectionCard, index) => (
          <ConnectionCard key={index} />
        ))}
      </Page>
    );
  };
}
