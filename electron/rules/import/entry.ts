/** The steps that every source of rules shares: reading a file, and turning its entries into rules for review. */
import { open } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { RULE_LIMITS, type RuleDraft, type RuleImport } from '../../../shared/policy/saved-rule.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import { maskText } from '../../secrets/mask.ts';
import type { RuleDependencies } from '../dependencies.ts';
import { describeRule } from '../describe-rule.ts';
import { parseRule } from '../parse-rule.ts';

const MAX_SOURCE_CHARACTERS = 500;

export interface ImportEntry {
  /** The entry as its file has it. */
  readonly source: string;
  /** Throws a `Refusal` that says why the entry cannot be imported. */
  readonly toDrafts: () => readonly RuleDraft[] | Promise<readonly RuleDraft[]>;
}

export interface ImportSource {
  readonly paths: readonly string[];
  readonly entries: readonly ImportEntry[];
}

/** Where an agent program keeps the user's own settings. */
export interface ImportEnvironment {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export function createUnsupportedError(reason: string): Refusal {
  return new Refusal('invalid_rule', reason);
}

export function createFileError(path: string, reason: string): Refusal {
  return new Refusal('invalid_rules_file', `${path} cannot be read as rules: ${reason}`);
}

/** UTF-8, or the encoding that a byte-order mark names. */
export async function readRulesText(path: string): Promise<string> {
  try {
    const file = await open(path);
    try {
      if ((await file.stat()).size > RULE_LIMITS.fileBytes)
        throw new Error(`it is larger than ${RULE_LIMITS.fileBytes / 2 ** 20} MiB.`);
      const text = legacyHookDecode(await file.readFile());
      if (/[\0\uFFFD]/.test(text)) throw new Error('it is not UTF-8 text.');
      return text;
    } finally {
      await file.close();
    }
  } catch (error) {
    throw createFileError(path, getErrorMessage(error));
  }
}

/** Validates each entry on its own, so that one which cannot be imported does not hold up the rest. */
export async function reviewEntries(
  dependencies: RuleDependencies,
  { paths, entries }: ImportSource,
): Promise<RuleImport> {
  if (entries.length > RULE_LIMITS.ruleCount)
    throw createFileError(paths.join(', '), `it has more than ${RULE_LIMITS.ruleCount} entries.`);
  const rules = new Map<string, RuleImport['rules'][number]>();
  const skipped: RuleImport['skipped'][number][] = [];
  for (const entry of entries) {
    const source = maskText(entry.source).slice(0, MAX_SOURCE_CHARACTERS).toWellFormed();
    try {
      for (const definition of (await entry.toDrafts()).map((draft) => parseRule(dependencies, draft))) {
        const rule = describeRule(dependencies, definition);
        const is_saved = dependencies.policies.rules.isInForce(definition);
        if (!rules.has(rule.digest)) rules.set(rule.digest, { ...rule, source, is_saved });
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      skipped.push({ source, reason: maskText(error.message) });
    }
  }
  return { paths, rules: [...rules.values()], skipped };
}
