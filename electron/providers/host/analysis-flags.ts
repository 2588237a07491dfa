import type { Flag } from '../../../shared/actions/action.ts';
import type { CommandPart, RiskCode } from '../../../shared/providers/host/analysis.ts';

const FLAG_LEVELS: Record<RiskCode, Flag['level']> = {
  destructive: 'danger',
  countersign_workspace: 'danger',
  privileged: 'danger',
  secret_file: 'warning',
  outward: 'warning',
  runs_later: 'warning',
};
const MAX_SENTENCE_COUNT = 3;

/** Whether `createAnalysisFlags` creates flags with this `code`. */
export function isAnalysisFlag({ code }: Flag): boolean {
  return Object.hasOwn(FLAG_LEVELS, code) || code === 'inline_code' || code === 'unresolved';
}

/** One flag for each kind of risk in `parts`, and one for each other reason why no rule can allow them. */
export function createAnalysisFlags(
  parts: readonly Pick<CommandPart, 'risks' | 'runs' | 'unresolved'>[],
): Flag[] {
  const risksByCode = Map.groupBy(
    parts.flatMap((part) => part.risks ?? []),
    (risk) => risk.code,
  );
  const flags = [...risksByCode].map(([code, risks]): Flag => {
    const sentences = [...new Set(risks.map((risk) => risk.message))];
    const omittedCount = sentences.length - MAX_SENTENCE_COUNT;
    const suffix = omittedCount > 0 ? ` It has ${omittedCount} more such effects.` : '';
    return {
      code,
      level: FLAG_LEVELS[code],
      message: sentences.slice(0, MAX_SENTENCE_COUNT).join(' ') + suffix,
    };
  });
  if (parts.some((part) => part.runs === 'inline_code'))
    flags.push({
      code: 'inline_code',
      level: 'info',
      message: 'It runs inline code, which no rule can allow.',
    });
  const reason = parts.find((part) => part.unresolved && !part.risks)?.unresolved;
  if (reason)
    flags.push({ code: 'unresolved', level: 'info', message: `No rule can allow it, because ${reason}.` });
  return flags;
}
