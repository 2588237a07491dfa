import type { Flag } from '../../../../shared/actions/action.ts';
import type { EmailPayload } from '../../../../shared/providers/mail/capabilities.ts';
import { parseContentId, type HtmlInspection } from '../../../../shared/providers/mail/html-inspection.ts';
import { maskText } from '../../../secrets/mask.ts';
import { runStepsAsync } from '../../../steps-async.ts';
import { findBodyDifference } from './compare-bodies.ts';

const MAX_QUOTED_CHARACTERS = 80;
const MAX_MASKED_CHARACTERS = 8192;

type Bodies = Pick<EmailPayload, 'body' | 'html'>;

/** Masks first, since half a secret would match no pattern afterwards. */
function quoteText(fullText: string): string {
  const text = maskText(fullText.slice(0, MAX_MASKED_CHARACTERS));
  return `“${text.slice(0, MAX_QUOTED_CHARACTERS).toWellFormed()}${text.length > MAX_QUOTED_CHARACTERS ? '…' : ''}”`;
}

/** One flag for all `items`, which describes the first. */
function flagFirstItem<Item>(
  code: string,
  level: Flag['level'],
  items: readonly Item[],
  describe: (item: Item) => string,
): Flag[] {
  const [first] = items;
  if (first === undefined) return [];
  return [
    {
      code,
      level,
      message: `${describe(first)}${items.length > 1 ? ` (and ${items.length - 1} more)` : ''}.`,
    },
  ];
}

async function getDifferenceFlags(
  { body, html }: Bodies,
  inspection: HtmlInspection,
  replaced: Bodies | undefined,
): Promise<Flag[]> {
  const difference =
    body.trim() && !inspection.exceededLimit
      ? await runStepsAsync(findBodyDifference(body, inspection))
      : null;
  if (!difference) return [];
  const { kind, plainExcerpt, htmlExcerpt } = difference;
  const isOneSidedEdit = replaced !== undefined && (replaced.body === body) !== (replaced.html === html);
  const detail =
    kind === 'address'
      ? `only the plain text has ${quoteText(plainExcerpt)}`
      : `the plain text has ${quoteText(plainExcerpt)} where the HTML has ${quoteText(htmlExcerpt)}`;
  const level = isOneSidedEdit || kind === 'figures' ? 'danger' : kind === 'decoration' ? 'info' : 'warning';
  return [
    {
      code: 'bodies_differ',
      level,
      message: `The two versions differ: ${detail}. Most recipients see the HTML.`,
    },
  ];
}

/** `replaced` is the message that this one is an edit of. */
export async function getHtmlFlags(
  payload: EmailPayload,
  inspection: HtmlInspection,
  replaced: Bodies | undefined,
): Promise<Flag[]> {
  const { links, hiddenTexts, baseUrl, formTargets, activeContent, resources, exceededLimit } = inspection;
  const attachedIds = new Set(payload.attachments.map(({ content_id }) => content_id));
  const missingIds = resources
    .flatMap((url) => parseContentId(url) ?? [])
    .filter((id) => !attachedIds.has(id));
  return [
    ...flagFirstItem(
      'html_not_inspected',
      'danger',
      exceededLimit ? [exceededLimit] : [],
      (limit) => `The HTML exceeds ${limit}, so it was not checked for hidden text or misleading links`,
    ),
    ...flagFirstItem(
      'misleading_link',
      'danger',
      links.filter(({ misleading }) => misleading),
      ({ text, target }) =>
        `The link ${quoteText(text)} goes to ${quoteText(URL.parse(target)?.host || target)}`,
    ),
    ...flagFirstItem(
      'hidden_text',
      'danger',
      hiddenTexts,
      (text) => `The HTML holds text that does not show: ${quoteText(text)}`,
    ),
    ...flagFirstItem(
      'html_base',
      'danger',
      baseUrl === null ? [] : [baseUrl],
      (url) => `The HTML has a <base>, which sends its relative links to ${quoteText(url)}`,
    ),
    ...flagFirstItem(
      'html_form',
      'danger',
      formTargets.length > 0 ? [formTargets.find(Boolean) ?? ''] : [],
      (target) => `The HTML has a form${target && ` that submits to ${quoteText(target)}`}`,
    ),
    ...flagFirstItem('active_content', 'danger', activeContent, (content) => `The HTML holds ${content}`),
    ...(await getDifferenceFlags(payload, inspection, replaced)),
    ...flagFirstItem(
      'missing_inline_image',
      'warning',
      missingIds,
      (id) => `The HTML shows ${quoteText(`cid:${id}`)}, but no attachment has that file name`,
    ),
  ];
}
