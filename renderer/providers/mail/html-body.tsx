import { useMemo, useState, type ReactNode } from 'react';
import type { Attachment } from '../../../shared/providers/mail/capabilities.ts';
import { parseContentId, type HtmlLink } from '../../../shared/providers/mail/html-inspection.ts';
import { useCall } from '../../bridge.ts';
import { Badge, Callout, ErrorNote, Segmented, Text } from '../../ui/index.ts';
import { HtmlFrame } from './html-frame.tsx';
import { MessageText } from './plain-body.tsx';

const VIEWS = [
  { value: 'formatted', label: 'Formatted' },
  { value: 'source', label: 'Source' },
] as const;

/** Larger HTML could block the renderer during layout, so it is rendered only on request. */
const LARGE_HTML_THRESHOLDS = { characters: 300_000, tags: 8000 };
/** Above this count, links are listed as plain text. */
const MAX_STYLED_LINKS = 500;

function Links({ links }: { readonly links: readonly HtmlLink[] }): ReactNode {
  const rest = links.slice(MAX_STYLED_LINKS).map(({ text, target }) => `${text} → ${target}`);
  return (
    <div className="stack-tight small">
      <h4>Where the links go</h4>
      <ul className="plain-list stack-tight" aria-label="Links">
        {links.slice(0, MAX_STYLED_LINKS).map(({ text, target, misleading }, index) => (
          <li key={index}>
            <Text>{text || '(no text)'}</Text> <span className="muted">→</span> <Text mono>{target}</Text>{' '}
            {misleading && <Badge tone="danger">Not where its text says</Badge>}
          </li>
        ))}
      </ul>
      {rest.length > 0 && <Text block>{rest.join('\n')}</Text>}
    </div>
  );
}

interface Props {
  readonly html: string;
  readonly attachments: readonly Attachment[];
}

function FormattedBody({ html, attachments }: Props): ReactNode {
  const { data, error } = useCall('mail.inspect-html', { html }, { once: true });
  const { hiddenTexts = [], links = [], resources = [] } = data ?? {};
  const remote = resources.filter((url) => parseContentId(url) === null);
  return (
    <>
      <ErrorNote error={error} />
      {hiddenTexts.length > 0 && (
        <Callout tone="warning" title="Text that does not show">
          <Text block>{hiddenTexts.join('\n')}</Text>
        </Callout>
      )}
      <HtmlFrame html={html} attachments={attachments} />
      {links.length > 0 && <Links links={links} />}
      {remote.length > 0 && (
        <div className="stack-tight small">
          <h4>Not loaded here, but the recipient may load it</h4>
          <Text block mono>
            {remote.join('\n')}
          </Text>
        </div>
      )}
    </>
  );
}

export function HtmlBody({ html, attachments }: Props): ReactNode {
  const isLarge = useMemo(
    () =>
      html.length > LARGE_HTML_THRESHOLDS.characters || html.split('<').length > LARGE_HTML_THRESHOLDS.tags,
    [html],
  );
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>(isLarge ? 'source' : 'formatted');
  return (
    <div className="mail-part">
      <div className="row">
        <h3 className="grow">HTML version, which most recipients see</h3>
        <Segmented label="Show the HTML" value={view} options={VIEWS} onChange={setView} />
      </div>
      {isLarge && view === 'source' && (
        <Callout>This HTML is very large, so it opens as source. Formatting it may take a while.</Callout>
      )}
      {view === 'source' ? (
        <MessageText mono text={html} />
      ) : (
        <FormattedBody html={html} attachments={attachments} />
      )}
    </div>
  );
}
