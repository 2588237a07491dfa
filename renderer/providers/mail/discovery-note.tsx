import type { ReactNode } from 'react';
import type { DiscoveredSettings } from '../../../shared/providers/mail/settings.ts';
import { Callout, Text } from '../../ui/index.ts';

interface Props {
  readonly settings: DiscoveredSettings | null;
  /** The servers are those of a provider that the dialog knows. */
  readonly isPreset: boolean;
}

export function DiscoveryNote({ settings, isPreset }: Props): ReactNode {
  if (!settings)
    return <Callout role="status">This domain publishes no settings. Choose its provider below.</Callout>;
  if (isPreset || settings.foreign_hosts.length === 0)
    return (
      <Callout tone="success" role="status">
        The settings that this domain publishes are filled in.
      </Callout>
    );
  return (
    <Callout tone="warning" role="status">
      The settings name <Text>{settings.foreign_hosts.join(' and ')}</Text>, outside this domain. Go on only
      if that is your mail provider.
    </Callout>
  );
}
