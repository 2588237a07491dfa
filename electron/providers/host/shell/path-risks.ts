/** What a path is, by its name. Case is ignored, as on the default file systems of macOS and Windows. */
import { dirname } from 'node:path';
import { isSecretFile } from '../../../../shared/secrets/files.ts';

function createPathPattern(...alternatives: string[]): RegExp {
  return new RegExp(`(?:^|/)(?:${alternatives.join('|')})(?:/|$)`, 'i');
}

const SECRET_DIRECTORIES = createPathPattern(
  String.raw`\.(?:ssh|aws|azure|gnupg|kube|password-store|oci|secrets)`,
  String.raw`\.config/(?:gcloud|gh|op|rclone|google-chrome|chromium)|\.mozilla|share/keyrings|Library/(?:Keychains|Cookies)`,
  String.raw`run/secrets|etc/ssl/private`,
);
const SECRET_PATHS = createPathPattern(
  String.raw`etc/(?:g?shadow|master\.passwd)-?|proc/.*/environ`,
  String.raw`\.\w*_history|\.envrc|\.claude\.json|\.codex/auth\.json|\.gemini/oauth_creds\.json`,
  String.raw`\.(?:cargo|gem)/credentials|\.m2/settings\.xml|[^/]*\.(?:pem|tfvars)$`,
);
const PUBLIC_CERTIFICATE = /(?:cert|chain|public|bundle|\bca)[^/]*\.pem$/i;

export const CI_WORKFLOW = "a CI workflow, which runs with the repository's secrets";

const DEFERRED_CODE: readonly (readonly [RegExp, string])[] = [
  [
    createPathPattern(
      String.raw`\.git|\.gitconfig|\.gitmodules|\.gitattributes|\.config/git|\.husky|\.githooks|\.hg`,
      String.raw`\.pre-commit-config\.ya?ml|\.?lefthook(?:-local)?\.\w+|\.lintstagedrc[.\w]*|\.?simple-git-hooks\.\w+`,
    ),
    "git's hooks, settings or data",
  ],
  [
    createPathPattern(
      String.raw`\.(?:bash(?:rc|_profile|_login|_logout|_aliases)|z(?:shrc|shenv|profile|login|logout)|profile)`,
      String.raw`\.(?:envrc|[ck]shrc|tcshrc|xinitrc|xprofile|vimrc|exrc|nvim\.lua|tmux\.conf)|\.config/fish|\.?mise(?:\.\w+)?\.toml`,
      String.raw`\.(?:gdbinit|lldbinit|ripgreprc|dir-locals\.el)|\.config/nvim|\.?v?env/bin/[^/]+`,
      String.raw`[\w.]*profile\.ps1|sitecustomize\.py|site-packages/[^/]+\.pth`,
    ),
    'a profile that a shell or tool runs when it starts',
  ],
  [
    createPathPattern(
      String.raw`\.(?:claude|codex|cursor)(?!/worktrees/[^/])|\.(?:gemini|opencode|copilot|windsurf|agents|roo|kiro|continue|aider\.conf\.yml)`,
      String.raw`\.claude\.json|\.mcp\.json|opencode\.jsonc?|\.config/opencode|claude_desktop_config\.json|\.github/hooks`,
    ),
    "an agent program's settings",
  ],
  [
    createPathPattern(
      String.raw`(?:CLAUDE|AGENTS?|GEMINI|QWEN|CRUSH|WARP)(?:\.local|\.override)?\.md|copilot-instructions\.md`,
      String.raw`\.(?:(?:cursor|windsurf|cline|roo)?rules|goosehints|junie|amazonq|augment|trae|kilocode)`,
      String.raw`\.github/(?:instructions|prompts|agents|chatmodes|skills)`,
    ),
    'instructions that agents follow in later sessions',
  ],
  [
    createPathPattern(
      String.raw`\.vscode(?:$|/(?:tasks|settings|launch|mcp)\.json)|\.devcontainer(?:\.json)?`,
      String.raw`\.idea|\.zed|[^/]*\.code-workspace`,
    ),
    'editor settings that can run commands',
  ],
  [
    createPathPattern(
      String.raw`\.(?:github|gitea|forgejo)(?:$|/workflows|/actions)|\.(?:gitlab-ci|travis|drone)\.yml`,
      String.raw`\.(?:circleci|buildkite|woodpecker)|Jenkinsfile|(?:azure|bitbucket)-pipelines\.ya?ml`,
    ),
    CI_WORKFLOW,
  ],
  [
    createPathPattern(
      String.raw`\.(?:yarnrc(?:\.yml)?|pnpmfile\.cjs|npmrc)|\.cargo(?:$|/bin|/config(?:\.toml)?)|node_modules/\.bin|\.local/bin`,
    ),
    "a package manager's settings or programs",
  ],
  [
    createPathPattern(
      String.raw`\.config/(?:autostart|systemd)|Launch(?:Agents|Daemons)|(?:etc|spool)/cron[^/]*`,
    ),
    'a job that the system starts',
  ],
];

const SYSTEM_PATH =
  /^(?:\/private)?\/(?:etc|bin|sbin|lib\w*|boot|dev|proc|sys|run|System|Library|Applications|opt\/homebrew|usr(?!\/src\/)|var(?!\/(?:folders|tmp|www|home)\/))(?:\/|$)|^[a-z]:\/(?:Windows|Program ?(?:Files|Data))/i;
const SHARED_DIRECTORY =
  /^(?:\/private)?\/(?:tmp|var\/tmp|opt|mnt|media|srv|root|Volumes|(?:home|Users)(?:\/[^/]+)?)$/;

function toPosixPath(path: string): string {
  return path.replaceAll('\\', '/');
}

export function isSystemPath(path: string): boolean {
  return SYSTEM_PATH.test(toPosixPath(path));
}

/** The root, a home directory or another directory that holds unrelated files. */
export function isSharedDirectory(path: string): boolean {
  return dirname(path) === path || SHARED_DIRECTORY.test(path);
}

export function isInSecretDirectory(path: string): boolean {
  return SECRET_DIRECTORIES.test(toPosixPath(path));
}

export function isSecretPath(path: string): boolean {
  if (isSecretFile(path) || isInSecretDirectory(path)) return true;
  return SECRET_PATHS.test(toPosixPath(path)) && !PUBLIC_CERTIFICATE.test(path);
}

/** What kind of file `path` is, if changing it makes code run later. */
export function describeDeferredCode(path: string): string | undefined {
  return DEFERRED_CODE.find(([pattern]) => pattern.test(toPosixPath(path)))?.[1];
}
