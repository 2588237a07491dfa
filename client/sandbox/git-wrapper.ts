/**
 * The `git` on a run's PATH. `git push -u` cannot record an upstream in a read-only configuration, so the wrapper pushes
 * without the option, and records the upstream in a temporary file that only git inside this run includes.
 */
import { quoteWords } from '../../shared/text/shell-quote.ts';

/** Any other option of `push` may take a separate value or change which refs are pushed, so git handles it unchanged. */
const PLAIN_PUSH_OPTIONS =
  '-f|--force|--force-with-lease|--force-with-lease=*|--force-if-includes|--no-verify|--follow-tags|--atomic|--progress|--no-progress|-q|--quiet|-v|--verbose';

/** `includedFile` is the writable file that the run's `include.path` names. */
export function formatGitWrapper(bash: string, git: string, includedFile: string): string {
  return `#!${bash}
git=${quoteWords(git)} included_file=${quoteWords(includedFile)}
words=("$@") globals=() options=() operands=() sets_upstream=
while [[ $1 == -[Cc] && $# -gt 2 ]]; do globals+=("$1" "$2"); shift 2; done
[[ $1 == push ]] || exec "$git" "\${words[@]}"
for word in "\${@:2}"; do
  case $word in
    -u|--set-upstream) sets_upstream=1 ;;
    -uf|-fu|-uq|-qu) sets_upstream=1; options+=("\${word/u}") ;;
    ${PLAIN_PUSH_OPTIONS}) options+=("$word") ;;
    -*) exec "$git" "\${words[@]}" ;;
    *) operands+=("$word") ;;
  esac
done
run_git() { "$git" "\${globals[@]}" "$@"; }
[[ $sets_upstream ]] && common_directory=$(run_git rev-parse --path-format=absolute --git-common-dir 2>/dev/null) &&
  [[ ! -w $common_directory/config ]] || exec "$git" "\${words[@]}"
run_git push "\${options[@]}" "\${operands[@]}" || exit

# Each repository has a file of its own, since branch names repeat.
upstream_file=$included_file-$(run_git hash-object --stdin <<<"$common_directory")
for pattern in "$common_directory" "$common_directory/worktrees/"; do
  run_git config --file "$included_file" "includeIf.gitdir:$pattern.path" "$upstream_file"
done
remote=\${operands[0]:-$(run_git config remote.pushDefault || echo origin)}
refspecs=("\${operands[@]:1}")
for refspec in "\${refspecs[@]:-HEAD}"; do
  refspec=\${refspec#+}
  source_ref=$(run_git rev-parse --verify --quiet --symbolic-full-name "\${refspec%%:*}")
  [[ $source_ref == refs/heads/* ]] || continue
  branch=\${source_ref#refs/heads/}
  # git would add a second merge ref to the one that the repository has.
  run_git config --local "branch.$branch.merge" >/dev/null && continue
  [[ $refspec == *:* ]] && destination=\${refspec#*:} || destination=$branch
  run_git config --file "$upstream_file" "branch.$branch.remote" "$remote"
  run_git config --file "$upstream_file" "branch.$branch.merge" "refs/heads/\${destination#refs/heads/}"
done
exit 0
`;
}
