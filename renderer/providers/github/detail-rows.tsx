import type { ReactNode } from 'react';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type { Pinned } from '../../../shared/providers/github/payloads.ts';
import { Badge, KeyValues, MarkedText, Text } from '../../ui/index.ts';

export type DetailRow = readonly [string, ReactNode];

export function getServerHost(server: string): string {
  return new URL(server).host;
}

function createRepositoryRow({ repository, account, server }: Pinned): DetailRow {
  return [
    'Repository',
    <>
      <Text mono>{repository}</Text>{' '}
      <span className="muted">
        as <Text>{account}</Text> on {getServerHost(server)}
      </span>
    </>,
  ];
}

export function createRefRow(name: string, { default_branch }: Pinned, ref: string, sha?: string): DetailRow {
  return [
    name,
    <>
      <Text mono>{ref}</Text>{' '}
      {sha && sha !== ref && (
        <span className="muted">
          at <code title={sha}>{abbreviateSha(sha)}</code>{' '}
        </span>
      )}
      {ref === default_branch && <Badge>Default branch</Badge>}
    </>,
  ];
}

export function createTextRow(name: string, text: string | null | undefined): DetailRow {
  return [name, text ? <MarkedText text={text} /> : null];
}

export function DetailRows({
  payload,
  rows,
}: {
  readonly payload: Pinned;
  readonly rows: readonly DetailRow[];
}): ReactNode {
  return <KeyValues rows={[createRepositoryRow(payload), ...rows]} />;
}
