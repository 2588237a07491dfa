/** Reads rules for review. Nothing here saves one. */
import type { RuleImport } from '../../../shared/policy/saved-rule.ts';
import type { RuleDependencies } from '../dependencies.ts';
import { readClaudeCodeRules } from './claude-code.ts';
import { readCodexRules } from './codex.ts';
import { reviewEntries, type ImportEnvironment } from './entry.ts';
import { readRulesFile } from './rules-file.ts';

export { writeRulesFile } from './rules-file.ts';

export async function importProgramRules(
  dependencies: RuleDependencies,
  program: 'claude-code' | 'codex',
  environment: ImportEnvironment,
): Promise<RuleImport> {
  const source =
    program === 'codex' ? readCodexRules(environment) : readClaudeCodeRules(dependencies, environment);
  return reviewEntries(dependencies, await source);
}

export async function importRulesFile(dependencies: RuleDependencies, path: string): Promise<RuleImport> {
  return reviewEntries(dependencies, await readRulesFile(dependencies, path));
}
