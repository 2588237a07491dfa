import { useEffect, useEffectEvent, type ComponentType, type ReactNode } from 'react';
import { createStore, useStore } from '../store.ts';

type LoadState<Props> = { readonly Loaded?: ComponentType<Props>; readonly error?: unknown };

export interface VisibilityProps {
  /** Called with true when the loaded component mounts, and with false when it unmounts. */
  readonly onShown?: (isVisible: boolean) => void;
}

export type LazyComponent<Props> = ComponentType<Props & VisibilityProps> & {
  readonly preload: () => Promise<void>;
};

/**
 * Creates a component whose module loads on first render. React's `lazy` delays content by 300 ms once a fallback has
 * been shown, which is far longer than a local file takes to load.
 */
export function createLazyComponent<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): LazyComponent<Props> {
  const loading = createStore<LoadState<Props>>({});

  function preloadComponent(): Promise<void> {
    return load().then(
      (Loaded) => loading.set({ Loaded }),
      (error: unknown) => loading.set({ error }),
    );
  }

  function LazyWrapper(props: Props & VisibilityProps): ReactNode {
    const { Loaded, error } = useStore(loading);
    const reportVisibility = useEffectEvent((isVisible: boolean) => props.onShown?.(isVisible));
    useEffect(() => {
      if (!Loaded) return void preloadComponent();
      reportVisibility(true);
      return () => reportVisibility(false);
    }, [Loaded]);
    if (error) throw error;
    return Loaded ? <Loaded {...props} /> : null;
  }

  return Object.assign(LazyWrapper, { preload: preloadComponent });
}
