import type { ActionRecord } from '../../shared/actions/action.ts';
import { getRuleSearchWord } from '../../shared/actions/history.ts';
import { LIMITS } from '../../shared/limits.ts';
import { normaliseUnicode } from '../../shared/text/unicode.ts';
import { wasScanned } from '../secrets/action-secrets.ts';
import { maskText, type FoundSecrets } from '../secrets/mask.ts';
import { appendUnicodeDomains } from './unicode-domains.ts';

/** Scripts written without spaces. Each character is indexed as a word, so that any run of them can be found. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

function normaliseSearchText(text: string): string {
  // Invisible characters are dropped, so that they cannot hide a word. FTS5 takes symbols newer than 2012 for letters.
  const visible = text.replaceAll(/\p{Default_Ignorable_Code_Point}|\0/gu, '').replaceAll(/\p{S}/gu, ' ');
  return normaliseUnicode(visible, 'NFKC').replaceAll(UNSPACED, ' $& ');
}

export function createSearchDocument(action: ActionRecord, content: string, known: FoundSecrets): string {
  const { grant, decision, receipt, rules } = action.authority ?? {};
  const maskResult = (text: string): string => (wasScanned(action) ? text : maskText(text, { known }));
  const parts = [
    action.id,
    action.title,
    action.target,
    action.input_hash,
    action.agent_name,
    action.reason,
    action.idempotency_key && maskText(action.idempotency_key, { known }),
    action.trace.trace_id,
    action.ending?.message,
    grant?.grant_id,
    decision?.decision_id,
    receipt?.receipt_id,
    ...(rules ? (decision?.authentication.credential_id?.split(' ') ?? []) : []).map(getRuleSearchWord),
    ...Object.entries(receipt?.result ?? {}).flatMap(([key, value]) =>
      typeof value === 'string' && key !== 'admitted_at' ? maskResult(value) : [],
    ),
    content.slice(0, LIMITS.searchableCharacters),
  ];
  return normaliseSearchText(appendUnicodeDomains(parts.filter(Boolean).join('\n')));
}

/** The terms of a query, normalised as `createSearchDocument` normalises a document. */
export function splitTerms(text: string): string[] {
  return text.split(/\s+/).map(normaliseSearchText);
}
