import './accounts.css';
import type { ReactNode } from 'react';
import { Disclosure } from '../ui/index.ts';

/** How to register an OAuth client. */
export function ClientSteps({ steps }: { readonly steps: readonly string[] }): ReactNode {
  return (
    <Disclosure title="How to get a client id">
      <ol className="client-steps small">
        {steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
    </Disclosure>
  );
}
