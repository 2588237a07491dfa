import { useState, type ReactNode } from 'react';
import {
  abbreviateOid,
  getSubject,
  type CommitSummary,
  type SecretFinding,
} from '../../../shared/providers/git/review.ts';
import { formatIsoTimestamp } from '../../../shared/time.ts';
import { Badge, formatCount, LinkButton, MarkedText, Text, Time } from '../../ui/index.ts';

const INITIAL_COMMIT_COUNT = 8;
const PAGE_COMMIT_COUNT = 200;

interface Props {
  readonly label: string;
  readonly commits: readonly CommitSummary[];
  /** It exceeds the length of `commits` if only the newest were stored. */
  readonly totalCount: number;
  readonly isDropped?: boolean;
  readonly secrets?: readonly SecretFinding[];
  readonly selectedOid?: string | null;
  readonly onSelect?: (oid: string) => void;
}

function CommitRow({
  commit,
  hasSecret,
}: {
  readonly commit: CommitSummary;
  readonly hasSecret: boolean;
}): ReactNode {
  const { oid, author, committer, authored_ms, message, parent_count } = commit;
  return (
    <>
      <span className="medium">
        <Text>{getSubject(message) || '(no message)'}</Text>
      </span>
      <span className="row">
        {hasSecret && <Badge tone="danger">Secret</Badge>}
        {parent_count > 1 && <Badge>Merge</Badge>}
        <code className="muted" title={oid}>
          {abbreviateOid(oid)}
        </code>
      </span>
      <span className="commit-author small muted">
        <Text>{committer === author ? author : `${author}, committed by ${committer}`}</Text>
        {authored_ms !== null && (
          <>
            {' · '}
            <Time value={formatIsoTimestamp(authored_ms)} />
          </>
        )}
      </span>
    </>
  );
}

/** A commit with a secret is always listed. With `onSelect`, each row is a toggle button. */
export function CommitList({
  label,
  commits,
  totalCount,
  isDropped,
  secrets = [],
  selectedOid,
  onSelect,
}: Props): ReactNode {
  const [visibleCount, setVisibleCount] = useState(INITIAL_COMMIT_COUNT);
  const secretOids = new Set(secrets.map(({ oid }) => oid));
  const visibleCommits = commits.filter(({ oid }, index) => index < visibleCount || secretOids.has(oid));
  const hiddenCount = commits.length - visibleCommits.length;
  return (
    <>
      <ol className="commit-list plain-list" aria-label={label} data-tone={isDropped ? 'danger' : undefined}>
        {visibleCommits.map((commit) => {
          const { oid, message } = commit;
          const row = <CommitRow commit={commit} hasSecret={secretOids.has(oid)} />;
          const body = message.trimStart().slice(getSubject(message).length).trim();
          return (
            <li key={oid}>
              {onSelect ? (
                <button
                  type="button"
                  className="commit-row"
                  aria-pressed={oid === selectedOid}
                  onClick={() => onSelect(oid)}
                >
                  {row}
                </button>
              ) : (
                <div className="commit-row">{row}</div>
              )}
              {body && !isDropped && (
                <div className="commit-body small">
                  <MarkedText text={body} />
                </div>
              )}
            </li>
          );
        })}
      </ol>
      {hiddenCount > 0 ? (
        <p className="small">
          <LinkButton onClick={() => setVisibleCount(visibleCount + PAGE_COMMIT_COUNT)}>
            Show older commits ({formatCount(hiddenCount)})
          </LinkButton>
        </p>
      ) : (
        totalCount > commits.length && (
          <p className="small muted">{formatCount(totalCount - commits.length)} more are not listed.</p>
        )
      )}
    </>
  );
}
