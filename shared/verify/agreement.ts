/** Checks that the parts of a chain agree on their digests, their shared fields and the target. */
import type { Json, JsonObject } from '../json.ts';
import { digestJson } from '../protocol/digest.ts';
import type { Parts } from '../export/parts.ts';
import { createProblem, quoteValue, type Problem } from './problem.ts';

type Typed = Exclude<keyof Parts, 'payload' | 'rules'>;

/** Each field, and the parts that carry it. The others are compared with the first. */
const SHARED_FIELDS: readonly (readonly [string, Typed, readonly Typed[]])[] = [
  ['workspace_id', 'action', ['grant', 'decision', 'receipt']],
  ['execution_id', 'action', ['decision', 'receipt']],
  ['grant_id', 'grant', ['decision', 'receipt']],
  ['capability', 'action', ['grant', 'decision', 'policy', 'receipt']],
  ['target', 'action', ['grant', 'decision', 'receipt']],
  ['input_hash', 'action', ['grant', 'decision', 'receipt']],
  ['approval', 'policy', ['decision']],
];

export const DIGESTED_PARTS = ['action', 'grant', 'decision', 'policy', 'payload'] as const;

export function checkDigests(parts: Parts): Problem[] {
  const problems: Problem[] = [];
  for (const name of DIGESTED_PARTS) {
    const part = parts[name];
    if (part === undefined || (!parts.receipt && name !== 'payload')) continue;
    const actual = digestJson(part);
    if (parts.receipt && parts.receipt.digests[name] !== actual) {
      const message = `The ${name} is not the one whose digest is in receipt.digests.${name}.`;
      problems.push(createProblem('digests', 'digest_mismatch', `/receipt/digests/${name}`, message));
    }
    if (name === 'payload' && parts.action.input_hash !== actual) {
      const message = 'The payload is not the one whose digest is in action.input_hash.';
      problems.push(createProblem('digests', 'payload_mismatch', '/action/input_hash', message));
    }
  }
  if (
    parts.payload === undefined &&
    parts.receipt &&
    parts.receipt.digests.payload !== parts.action.input_hash
  ) {
    const message = 'receipt.digests.payload and action.input_hash name different payloads.';
    problems.push(createProblem('digests', 'digest_mismatch', '/receipt/digests/payload', message));
  }
  return problems;
}

function getStringField(part: JsonObject | undefined, field: string): string | undefined {
  const value = part?.[field];
  return typeof value === 'string' ? value : undefined;
}

export function checkAgreement(parts: Parts): Problem[] {
  const problems = checkTarget(parts);
  for (const [field, first, others] of SHARED_FIELDS) {
    const expected = getStringField(parts[first], field);
    if (expected === undefined) continue;
    for (const other of others) {
      const actual = getStringField(parts[other], field);
      if (actual === undefined || actual === expected) continue;
      const message = `${other}.${field} is ${quoteValue(actual)}, but ${first}.${field} is ${quoteValue(expected)}.`;
      problems.push(createProblem('agreement', `${field}_mismatch`, `/${other}/${field}`, message));
    }
  }
  return problems;
}

/** The addresses in a list or a header, without display names. */
function extractAddresses(value: Json | undefined): string[] {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? '');
  return text
    .toLowerCase()
    .split(/[\s<>,;"\\[\]]+/)
    .filter((word) => word.includes('@'));
}

function matchesMailTarget(target: string, { to, cc, bcc }: JsonObject): boolean {
  const isTextList = Array.isArray(to) && to.every((item) => typeof item === 'string');
  if (to === undefined || (isTextList && to.join(', ') === target)) return true;
  const targetAddresses = new Set(extractAddresses(target));
  const recipients = new Set([to, cc, bcc].flatMap(extractAddresses));
  return (
    extractAddresses(to).every((address) => targetAddresses.has(address)) &&
    [...targetAddresses].every((address) => recipients.has(address))
  );
}

/** For email and GitHub capabilities, `action.target` must name the payload's recipients or repository. */
function checkTarget({ action: { capability, target }, payload }: Parts): Problem[] {
  if (typeof payload !== 'object' || payload === null) return [];
  const content = payload as JsonObject;
  const isMail = capability === 'email.send.external' || capability === 'gmail.draft.create';
  const repository = capability.startsWith('github.') ? getStringField(content, 'repository') : undefined;
  const mismatchedField =
    (isMail && !matchesMailTarget(target, content) && 'to') ||
    (repository && !target.toLowerCase().includes(repository.toLowerCase()) && 'repository');
  if (!mismatchedField) return [];
  const message = `payload.${mismatchedField} is not what action.target names: ${quoteValue(target)}.`;
  return [createProblem('agreement', 'target_mismatch', `/payload/${mismatchedField}`, message)];
}
