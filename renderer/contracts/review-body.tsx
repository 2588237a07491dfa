import type { ReactNode } from 'react';
import type { Review } from '../../shared/ipc/missions.ts';
import { Callout, Flags, formatCount, KeyValues, Section, Text, Time } from '../ui/index.ts';
import { Clauses, Criteria } from './terms.tsx';

function formatLimit(limit: number | undefined, unit = ''): string {
  return limit === undefined ? 'No limit' : `At most ${formatCount(limit)}${unit}`;
}

/** All that Authorise would sign, in plain words. */
export function ReviewBody({ review }: { readonly review: Review }): ReactNode {
  const { terms, texts, flags, hold } = review;
  return (
    <>
      {hold !== null && (
        <Callout tone="danger">
          <Text>{hold}</Text>
        </Callout>
      )}
      <Flags flags={flags} />
      <Clauses clauses={terms.capabilities} texts={texts} />
      <Section title="Limits">
        <KeyValues
          rows={[
            [
              'Ends',
              <span key="ends">
                <Time value={terms.expires_at} /> (<Time value={terms.expires_at} relative />)
              </span>,
            ],
            ['Writes', terms.capabilities.length > 0 && formatLimit(terms.limits.writes)],
            ['Model spend', formatLimit(terms.limits.model_spend, ' units')],
          ]}
        />
        <p className="muted">
          The agent may hand narrower parts of this to itself or to other paired agents without asking. They
          all share these limits.
        </p>
      </Section>
      <Criteria criteria={terms.completion} />
    </>
  );
}
