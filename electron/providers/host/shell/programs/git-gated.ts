/**
 * Recognises a push, fetch, pull or clone that is certain to go through the gate. The gate reviews the transfer
 * itself, so the command needs no approval of its own.
 */
import { basename, join } from 'node:path';
import { isHarmlessAssignment } from '../environment.ts';
import { isKnownText } from '../expand.ts';
import { getStats } from '../file-system.ts';
import type { ConfigEntry } from '../../../read-git-config.ts';
import { ParsedArguments } from '../options.ts';
import type { PartBuilder } from '../part.ts';

const GATED_URL = /^countersign::https?:\/\//;
/** The sandbox rewrites these to gated URLs, and lets no other connection out without approval. */
const NETWORK_URL = /^(?:https?|ssh):\/\/\w|^\w[\w.-]*@\w[\w.-]*:(?!:)/;
const COMMON_OPTIONS = '-q --quiet -v --verbose --progress --no-progress';
const FETCH_OPTIONS = '-t --tags --no-tags -p --prune --dry-run --unshallow --all';

interface Syntax {
  readonly valueOptions: string;
  readonly flagOptions: string;
  /** The client-side hooks that it runs, beyond `reference-transaction`. */
  readonly hooks: readonly string[];
}

const SYNTAXES: Readonly<Record<string, Syntax>> = {
  push: {
    valueOptions: '',
    flagOptions: `-u --set-upstream -f --force --force-with-lease --force-if-includes -d --delete --tags --follow-tags
      --all --atomic --porcelain -n --dry-run`,
    hooks: ['pre-push'],
  },
  fetch: { valueOptions: '--depth --deepen', flagOptions: FETCH_OPTIONS, hooks: [] },
  pull: {
    valueOptions: '--depth',
    flagOptions: `${FETCH_OPTIONS} --ff --ff-only --no-rebase --no-edit`,
    hooks: ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-merge', 'post-rewrite'],
  },
  clone: {
    valueOptions: '--depth -b --branch -o --origin',
    flagOptions: '--single-branch --no-single-branch --no-tags -n --no-checkout',
    hooks: [],
  },
  'ls-remote': { valueOptions: '', flagOptions: '--heads --branches --tags --refs --symref', hooks: [] },
};

/** Settings by which git may contact another repository than the named one. */
const REDIRECTING_KEY =
  /^(?:remotes\..+|remote\..+\.vcs|fetch\.bundleuri|includeif\.onbranch:.*|submodule\.recurse|push\.recursesubmodules)$/;
const DEFAULT_REMOTE_KEY = /^(?:branch\..+\.(?:push)?remote|remote\.pushdefault)$/;

function isGatedUrl(part: PartBuilder, config: readonly ConfigEntry[], url: string): boolean {
  const isRewritten = config.some(
    ({ key, value }) => /^url\..*\.(?:push)?insteadof$/.test(key) && url.startsWith(value),
  );
  return !isRewritten && (GATED_URL.test(url) || (part.host.scope.isSandboxed && NETWORK_URL.test(url)));
}

/** Without a `remote`, any remote may be the default, since an earlier part can switch branches. */
function listUrls(config: readonly ConfigEntry[], remote: string | undefined, usesAll: boolean): string[] {
  const urlEntries = config.flatMap(({ key, value }) => {
    const [, name, variable] = /^remote\.(.+)\.(url|pushurl)$/.exec(key) ?? [];
    return name ? { name, variable, value } : [];
  });
  const defaults = config.filter(({ key }) => DEFAULT_REMOTE_KEY.test(key)).map(({ value }) => value);
  const names =
    remote !== undefined && !usesAll ? [remote] : [...urlEntries.map(({ name }) => name), ...defaults];
  return [...new Set(names)].flatMap((name) => {
    const entries = urlEntries.filter((entry) => entry.name === name);
    // Git takes the name of a remote that has no `url` as a URL.
    return [
      ...entries.map(({ value }) => value),
      ...(entries.some(({ variable }) => variable === 'url') ? [] : [name]),
    ];
  });
}

function isConfigCertain(config: readonly ConfigEntry[], subcommand: string): boolean {
  return !config.some(
    ({ scope, key, value }) =>
      (REDIRECTING_KEY.test(key) && !/^(?:false|no|off|0|check)$/.test(value)) ||
      // An included file may be in the worktree, where an earlier part can change it.
      (/^include(?:if)?\./.test(key) && scope !== 'global' && scope !== 'system') ||
      // By default a fetch also contacts the remotes of submodules.
      (key.startsWith('submodule.') && scope === 'local' && /^(?:fetch|pull)$/.test(subcommand)),
  );
}

function mayRunHooks(part: PartBuilder, config: readonly ConfigEntry[], { hooks }: Syntax): boolean {
  if (config.some(({ key }) => /^(?:core\.hookspath|hook\..*)$/.test(key))) return true;
  const { locator } = part.host.scope;
  const repository = locator.findRepository(part.resolvePath('.'));
  const directories = repository ? [locator.resolveGitDirectory(repository.root), repository.root] : [];
  return directories.some((directory) =>
    [...hooks, 'reference-transaction'].some((name) => getStats(join(directory, 'hooks', name))),
  );
}

/** Classifies `part` and returns true if all of its traffic goes through the gate. */
export function analyseGatedGit(part: PartBuilder, subcommand: string, args: readonly string[]): boolean {
  const syntax = Object.hasOwn(SYNTAXES, subcommand) ? SYNTAXES[subcommand] : undefined;
  const { scope, hasPendingLinks, moveTargets } = part.host;
  if (!syntax || part.unresolved) return false;
  if (!part.assignments.every(([name, value]) => isHarmlessAssignment(name, value))) return false;
  if (hasPendingLinks || moveTargets.size > 0 || !args.every(isKnownText) || !part.isDirectory('.'))
    return false;
  const parsed = new ParsedArguments(args, syntax.valueOptions);
  if (!parsed.hasOnlyOptions(`${COMMON_OPTIONS} ${syntax.valueOptions} ${syntax.flagOptions}`)) return false;
  const [remote, ...operands] = parsed.operands;
  const isFetch = subcommand === 'fetch' || subcommand === 'pull';
  // Such a refspec overwrites local branches.
  if (isFetch && operands.some((refspec) => /^\+|:/.test(refspec))) return false;

  const config = scope.gitConfigs.getEntries(part.resolvePath('.'));
  if (!config || !isConfigCertain(config, subcommand)) return false;
  const isClone = subcommand === 'clone';
  const urls = isClone
    ? parsed.operands.slice(0, 1)
    : listUrls(config, remote, isFetch && parsed.hasExactOption('--all'));
  if (urls.length === 0 || !urls.every((url) => isGatedUrl(part, config, url))) return false;

  if (isClone) {
    const directory =
      operands[0] ?? basename((remote ?? '').replace(/\/*(?:\.git)?\/*$/, '').replaceAll(':', '/'));
    // The repository chooses the files, and programs load settings from hidden directories.
    if (/(?:^|[\\/])\.[^./\\]/.test(directory)) return false;
    part.accessPaths('write', [`${directory}/.`]);
  }
  // Anyone can write a ref such as `pull/1/head`, and a hook is the project's code. Both are as for `git merge`.
  const mergesOtherRef =
    subcommand === 'pull' &&
    operands.some((name) => /^(?:refs|pull|merge-requests)\/|^[\da-f]{40}$/i.test(name));
  part.classifyAs(mergesOtherRef || mayRunHooks(part, config, syntax) ? 'git' : 'gated', 2);
  return true;
}
