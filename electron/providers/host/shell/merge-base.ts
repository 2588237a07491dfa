/** Recognises `git diff $(git merge-base A B)`, where the substitution prints one commit id or nothing. */
import { OMITTED_TOKEN } from '../../../../shared/providers/host/analysis.ts';
import type { Script, Word } from './syntax.ts';

const QUERY = /^git (?:diff|log|show|rev-list|shortlog)$/;
const MERGE_BASE = /^git merge-base(?: --fork-point)?(?: \w[\w/.~^-]*)+$/;
const RANGE_SUFFIX = /^(?:\.{2,3}\w[\w/-]*)?$/;
/** If the substitution is empty, an option that takes a value would consume the next argument. */
const COMPLETE_ARGUMENT =
  /^(?:\w[\w/.~^-]*|-p|-\d+|--(?:(?:num|short)?stat|name-only|name-status|oneline|cached|count|no-color|[\w-]+=\w+))$/;

/** An expansion becomes `$`, which none of the patterns above matches. */
function formatWords(words: readonly Word[]): string {
  return words
    .map(({ segments }) => segments.map((segment) => (segment.kind === 'text' ? segment.text : '$')).join(''))
    .map((text) => (text.includes(' ') ? '$' : text))
    .join(' ');
}

function isMergeBase(script: Script): boolean {
  const [command, ...others] = script.flatMap((list) => list.pipelines).flatMap(({ commands }) => commands);
  return (
    others.length === 0 &&
    command?.kind === 'simple' &&
    command.redirects.length === 0 &&
    MERGE_BASE.test(formatWords(command.words))
  );
}

/** Replaces each such substitution in `words` with a placeholder, and passes its script to `walkScript`. */
export function replaceMergeBases(
  words: readonly Word[],
  walkScript: (script: Script) => void,
): readonly Word[] {
  if (!QUERY.test(formatWords(words.slice(0, 2)))) return words;
  return words.map((word, index) => {
    const [first, ...rest] = word.segments.filter((segment) => segment.kind !== 'text' || segment.text);
    if (first?.kind !== 'substitution') return word;
    const isRevision =
      isMergeBase(first.script) &&
      RANGE_SUFFIX.test(formatWords([{ ...word, segments: rest }])) &&
      COMPLETE_ARGUMENT.test(formatWords(words.slice(index - 1, index)));
    if (!isRevision) return word;
    walkScript(first.script);
    return { ...word, segments: [{ kind: 'text', text: OMITTED_TOKEN, isQuoted: true }, ...rest] };
  });
}
