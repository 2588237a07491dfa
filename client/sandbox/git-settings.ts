/** The settings that git, editors and users write in ordinary use. None of them names a program or another file. */
const INERT_KEYS = String.raw`
  branch\..+\.(?:remote|pushremote|merge|rebase|description|[\w-]+-(?:base|branch|number))
  remote\..+\.(?:url|pushurl|fetch|prune|tagopt|promisor|partialclonefilter|gh-resolved)
  remote\.pushdefault
  submodule\.(?:.+\.)?(?:url|active)
  user\.(?:name|email)
  core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)
  core\.(?:autocrlf|eol|safecrlf|quotepath|untrackedcache|sparsecheckout(?:cone)?)
  extensions\.(?:objectformat|refstorage|partialclone|relativeworktrees|worktreeconfig)
  (?:advice|color|rerere)\..+
  pull\.(?:rebase|ff)
  push\.(?:default|autosetupremote)
  fetch\.prune
  merge\.(?:ff|conflictstyle)
  rebase\.(?:autostash|autosquash|updaterefs)
  (?:commit|tag)\.gpgsign
  (?:gc|maintenance)\.(?:auto|strategy)
  index\.sparse
  lfs\.(?:repositoryformatversion|.+\.(?:access|locksverify))`;
const INERT_KEY = new RegExp(`^(?:${INERT_KEYS.trim().replaceAll(/\s+/g, '|')})$`);

/** `key` is in the form that `git config --list` prints. */
export function isInertGitKey(key: string): boolean {
  return INERT_KEY.test(key);
}
