/**
 * Runs secretlint's recommended rules, which recognise vendors' token formats. They are called through the rule
 * interface because `lintSource` is asynchronous, and text is masked inside database transactions.
 */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import type { ScanPass, SecretRange } from './secret-range.ts';

/**
 * `filter-comments` would let the scanned text disable detection. The others report a whole file, PEM block or URL,
 * where `patterns.ts` reports the secret alone.
 */
const EXCLUDED_RULES = /-(?:filter-comments|gcp|privatekey|basicauth|database-connection-string)$/;
/** Every format has this many consecutive `TOKEN_CHARACTER`s, so text without them is skipped. */
const TOKEN_RUN_LENGTH = 20;
const TOKEN_CHARACTER = /[\w+/-]/;
const IS_TOKEN_CODE = Array.from({ length: 128 }, (_, code) =>
  TOKEN_CHARACTER.test(String.fromCharCode(code)),
);
/** Some rules match to the end of the line, which would mask the commands after the token. */
const TOKEN_END = /[\s"'`;|&<>()]|$/;

type Report = { range: readonly [number, number]; message: { KEY?: string } };

let reports: Report[] = [];

const context = {
  sharedOptions: {},
  createTranslator: () => (_messageId: string, data: object | undefined) => data ?? {},
  report: (report: Report) => reports.push(report),
} as unknown as SecretLintRuleContext;

const handlers = rules
  .filter(({ meta }) => !EXCLUDED_RULES.test(meta.id))
  .map((rule) => rule.create?.(context, {}));

function findVendorTokens(content: string, handler: (typeof handlers)[number]): SecretRange[] {
  reports = [];
  void handler?.file?.({ content, filePath: '' } as SecretLintSourceCode);
  return reports.splice(0).flatMap(({ range: [rangeStart, rangeEnd], message: { KEY } }) => {
    // The AWS rule's range starts at the variable's name, and has the length of its value.
    const start = KEY ? Math.max(content.indexOf(KEY, rangeStart), rangeStart) : rangeStart;
    const text = content.slice(start, start + rangeEnd - rangeStart);
    const end = start + text.search(TOKEN_END);
    if (!text.includes('://')) return { kind: 'token', start, end };
    // A webhook's host stays visible. `patterns.ts` finds a token before the host.
    const origin = /^https:\/\/[\w.-]+\//i.exec(text)?.[0];
    return origin ? { kind: 'token', start: start + origin.length, end } : [];
  });
}

const VENDOR_PASSES = handlers.map((handler) => (content: string) => findVendorTokens(content, handler));

/** Reads each candidate run backwards, and so skips most characters. A regular expression is 10 times slower. */
function hasTokenRun(content: string): boolean {
  for (let start = 0; start + TOKEN_RUN_LENGTH <= content.length;) {
    let index = start + TOKEN_RUN_LENGTH - 1;
    while (index >= start && IS_TOKEN_CODE[content.charCodeAt(index)]) index -= 1;
    if (index < start) return true;
    start = index + 1;
  }
  return false;
}

export function listVendorPasses(content: string): readonly ScanPass[] {
  return hasTokenRun(content) ? VENDOR_PASSES : [];
}
