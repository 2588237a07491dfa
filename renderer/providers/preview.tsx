import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { ErrorBoundary } from '../ui/index.ts';
import type { VisibilityProps } from '../ui/lazy-component.tsx';
import { getProviderViews } from './index.ts';
import { SecretMask } from '../action/secret-mask.tsx';

type Props = VisibilityProps & { readonly action: ActionDetail };

export function preloadPreview(capability: string): Promise<void> {
  return getProviderViews(capability).Preview.preload();
}

/** The exact content of an action. */
export function Preview({ action, onShown }: Props): ReactNode {
  if (!action.payload) return null;
  const View = getProviderViews(action.capability).Preview;
  return (
    <ErrorBoundary key={action.id}>
      <SecretMask action={action}>{(displayed) => <View action={displayed} onShown={onShown} />}</SecretMask>
    </ErrorBoundary>
  );
}
