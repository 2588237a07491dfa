import type { ReactNode } from 'react';
import { useCall } from '../../bridge.ts';
import { Loaded } from '../../ui/index.ts';

interface Props {
  readonly digest: string;
  readonly children: (text: string) => ReactNode;
}

/** Loads UTF-8 text that is kept beside a payload. */
export function TextBlob({ digest, children }: Props): ReactNode {
  const blob = useCall('actions.blob', { digest }, { once: true });
  return <Loaded query={blob}>{(bytes) => children(new TextDecoder().decode(bytes))}</Loaded>;
}
