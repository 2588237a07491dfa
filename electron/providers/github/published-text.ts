/** Markdown that an action publishes in the principal's name: its flags, and the marker that identifies it later. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Flag } from '../../../shared/actions/action.ts';
import type { MarkedBody } from '../../../shared/providers/github/discussion-payloads.ts';
import { getLogin, type Pinned } from '../../../shared/providers/github/payloads.ts';
import { formatCount } from '../../../shared/text/format.ts';
import type { PrepareContext } from '../provider.ts';
import { createFlagIf, getHiddenCharacterFlags } from './flags.ts';

const MAX_NAMED_MENTIONS = 10;

export function createMarkedBody(body: string, { execution_id }: PrepareContext): MarkedBody {
  return { body, marker: `<!-- countersign ${execution_id} -->` };
}

export function appendMarker({ body, marker }: MarkedBody): string {
  return body === '' ? marker : `${body}\n\n${marker}`;
}

/** Anyone can quote a marker, so the author must match too. */
export function isOwnMarkedText(
  payload: Pinned & MarkedBody,
  author: string | null | undefined,
  body: string | null,
): boolean {
  return author === getLogin(payload) && body !== null && body.includes(payload.marker);
}

/** Flags the named Markdown texts, such as `{'The comment': body}`. */
export async function getPublishedTextFlags(texts: Readonly<Record<string, string>>): Promise<Flag[]> {
  const { inspectMarkdown } = await import('../../../shared/providers/github/markdown.ts');
  const findings = await Array.fromAsync(Object.values(texts), (text) =>
    yieldToEventLoop(inspectMarkdown(text)),
  );
  const mentions = [...new Set(findings.flatMap((found) => found.mentions))];
  const named = mentions.slice(0, MAX_NAMED_MENTIONS).map((mention) => mention.slice(0, 100));
  const others =
    mentions.length > named.length ? ` and ${formatCount(mentions.length - named.length)} more` : '';
  return [
    ...getHiddenCharacterFlags(texts),
    ...createFlagIf(
      mentions.length > 0,
      'mentions',
      'warning',
      `It mentions ${named.join(', ')}${others}. GitHub notifies them, and a bot may take it as your command.`,
    ),
    ...createFlagIf(
      findings.some(({ hasHtmlComment }) => hasHtmlComment),
      'html_comment',
      'warning',
      'It holds an HTML comment, which GitHub hides from people while bots and agents read it.',
    ),
  ];
}
