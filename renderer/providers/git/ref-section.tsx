import { useState, type ReactNode } from 'react';
import {
  abbreviateOid,
  formatCommitCount,
  formatRef,
  getBranchName,
  isTag,
  type RefDetail,
  type RefReview,
  type SecretFinding,
} from '../../../shared/providers/git/review.ts';
import { Badge, Button, Disclosure, formatPlural, MarkedText, Section, Text } from '../../ui/index.ts';
import { CommitList } from './commit-list.tsx';
import { PushDiff, type RefRequest } from './push-diff.tsx';

const KIND_BADGES = {
  create: <Badge tone="success">New</Badge>,
  fast_forward: null,
  force: <Badge tone="danger">Force push</Badge>,
  delete: <Badge tone="danger">Deleted</Badge>,
};

function ObjectId({ oid }: { readonly oid: string }): ReactNode {
  return <code title={oid}>{abbreviateOid(oid)}</code>;
}

export function RefUpdateLine({
  update: { ref, old_oid, new_oid, kind, is_protected },
  defaultBranch,
}: {
  readonly update: RefReview;
  readonly defaultBranch: string | null;
}): ReactNode {
  return (
    <>
      <Text mono>{ref.replace(/^refs\/(?:heads|tags)\//, '')}</Text>{' '}
      <span className="muted nowrap">
        {!(old_oid && new_oid) && 'at '}
        {old_oid && <ObjectId oid={old_oid} />}
        {old_oid && new_oid && ' → '}
        {new_oid && <ObjectId oid={new_oid} />}
      </span>{' '}
      {isTag(ref) && <Badge>Tag</Badge>} {KIND_BADGES[kind]}{' '}
      {defaultBranch !== null && getBranchName(ref) === defaultBranch && <Badge>Default branch</Badge>}{' '}
      {is_protected && <Badge tone="warning">Protected</Badge>}
    </>
  );
}

interface Props {
  readonly request: RefRequest;
  readonly update: RefReview;
  readonly detail: RefDetail;
  readonly secrets: readonly SecretFinding[];
  readonly layout: 'alone' | 'open' | 'collapsed';
}

function RefContent({ request, update, detail, secrets, layout }: Props): ReactNode {
  const [selectedOid, setSelectedOid] = useState<string | null>(null);
  const { commits, dropped, tag_message } = detail;
  const name = formatRef(update.ref);
  const createTitle = (title: string, preposition: string): ReactNode => (
    <Text>{layout === 'open' ? `${title} ${preposition} ${name}` : title}</Text>
  );
  const hasDiff = commits.length > 0 || (update.old_oid !== null && update.new_oid !== null);
  return (
    <>
      {tag_message && (
        <Section title={createTitle('Message', 'of')}>
          <MarkedText text={tag_message} />
        </Section>
      )}
      {update.dropped_count > 0 && (
        <Section title={createTitle(`Drops ${formatPlural(update.dropped_count, 'commit')}`, 'from')}>
          <CommitList label="Dropped commits" commits={dropped} totalCount={update.dropped_count} isDropped />
        </Section>
      )}
      {commits.length > 0 && (
        <Section
          title={createTitle(`Adds ${formatCommitCount(commits.length)}`, 'to')}
          actions={commits.length > 1 && <span className="small muted">Select one to see its changes</span>}
        >
          <CommitList
            label="Commits"
            commits={commits}
            totalCount={commits.length}
            secrets={secrets}
            selectedOid={selectedOid}
            onSelect={(oid) => setSelectedOid(oid === selectedOid ? null : oid)}
          />
        </Section>
      )}
      {!hasDiff && update.dropped_count === 0 && update.paths !== null && (
        <p className="muted">
          <Text>
            {update.kind === 'delete'
              ? `No commit is lost with ${name}.`
              : `The remote already has every commit of ${name}.`}
          </Text>
        </p>
      )}
      {hasDiff && (
        <Section
          title={createTitle(selectedOid ? `Changes in ${abbreviateOid(selectedOid)}` : 'All changes', 'on')}
          actions={
            selectedOid && (
              <Button small onClick={() => setSelectedOid(null)}>
                Show all changes
              </Button>
            )
          }
        >
          {update.kind === 'force' && !selectedOid && (
            <p className="small muted">
              This compares the old tip with the new one. After a rebase, that shows the changes of the new
              base.
            </p>
          )}
          <PushDiff key={selectedOid} request={request} commit={selectedOid} />
        </Section>
      )}
    </>
  );
}

export function RefSection(props: Props): ReactNode {
  const content = <RefContent {...props} />;
  if (props.layout !== 'collapsed') return content;
  return <Disclosure title={<Text>{formatRef(props.update.ref)}</Text>}>{content}</Disclosure>;
}
