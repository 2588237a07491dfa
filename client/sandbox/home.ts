/**
 * What a run sees of a home directory. No list of the places where tools keep credentials is complete, so the whole
 * directory is hidden, and ordinary entries and known toolchains are brought back.
 */
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isSecretFile } from '../../shared/secrets/files.ts';
import { getEntryPath, listEntries, readOptionalText, resolveRealPath } from './paths.ts';

const TOOLCHAIN_PATHS = `
  .asdf .bun/bin .cache/ms-playwright .cargo/bin .cargo/env .deno/bin .deno/env .dotnet/sdk .fnm .ghcup .jenv .linuxbrew
  .local/bin .local/lib .local/pipx .local/share/fnm .local/share/mise .local/share/pipx .local/share/pnpm
  .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs .nix-profile .nodenv .npm-global .nvm
  .opam .pyenv .rbenv .rustup .rvm .sdkman .terminfo .tool-versions .virtualenvs .volta .conda/envs
  .agents .editorconfig .inputrc .gitignore .gitignore_global .config/git/ignore .config/git/attributes
  Library/Python Library/pnpm Library/Caches/ms-playwright`;

/** Readable, with the credentials in them masked. */
const CONFIG_PATHS = `
  .bashrc .bash_profile .bash_aliases .profile .zshrc .zshenv .zprofile .config/fish/config.fish .config/mise/config.toml
  .gitconfig .config/git/config .npmrc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml`;

/** Hold browser profiles and keychains, although their names have no dot. */
const APPLICATION_DIRECTORIES = ['snap', 'Library', 'AppData'];

/** Each names a credential file, or a directory with such files, which may be anywhere. */
const CREDENTIAL_PATH_VARIABLE =
  /^(?:XDG_(?:CONFIG_HOME|DATA_HOME|STATE_HOME|CACHE_HOME|RUNTIME_DIR)|XAUTHORITY|GNUPGHOME|NETRC|KUBECONFIG|PGPASSFILE|PASSWORD_STORE_DIR|(?:DOCKER|CLOUDSDK|RCLONE)_CONFIG|DOCKER_CERT_PATH|(?:GH|GLAB|AZURE|CLAUDE)_CONFIG_DIR|(?:CODEX|COPILOT)_HOME|AWS_CONFIG_FILE|NPM_CONFIG_USERCONFIG|\w*(?:CREDENTIALS|(?:TOKEN|AUTH|KEY|SECRET|PASSWORD|CREDENTIALS)_(?:FILE|PATH)))$/i;

export interface HomeView {
  readonly hiddenPaths: readonly string[];
  readonly readablePaths: readonly string[];
  readonly configFiles: readonly string[];
}

function listExistingPaths(home: string, names: string): string[] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => join(home, name))
    .filter(existsSync);
}

/** The SSH keys that the user keeps outside `.ssh`. */
function listIdentityFiles(home: string): string[] {
  return Array.from(
    readOptionalText(join(home, '.ssh/config')).matchAll(/^\s*IdentityFile[ \t=]+"?([^"\r\n]*[^"\s])/gim),
    ([, path = '']) => path.replace(/^(?:~|%d|\$\{HOME\})(?=\/)/, () => home),
  ).filter(isAbsolute);
}

export function createHomeView(home: string): HomeView {
  const isOrdinaryName = (name: string): boolean =>
    !name.startsWith('.') && !APPLICATION_DIRECTORIES.includes(name) && !isSecretFile(name);
  const entries = listEntries(home);
  const configFiles = listExistingPaths(home, CONFIG_PATHS);
  const readablePaths = [
    ...entries.filter(({ name }) => isOrdinaryName(name)).map(getEntryPath),
    ...listExistingPaths(home, TOOLCHAIN_PATHS),
    ...configFiles,
  ];
  // A dotfile manager leaves links, such as `.ssh`, whose targets are in an ordinary directory.
  const linkTargets = [...entries, ...listEntries(join(home, '.config'))]
    .filter((entry) => entry.isSymbolicLink())
    .map(getEntryPath)
    .filter((path) => !readablePaths.includes(path) && existsSync(path))
    .map(resolveRealPath);
  return { hiddenPaths: [home, ...linkTargets, ...listIdentityFiles(home)], readablePaths, configFiles };
}

/** The credentials that `env` locates, and those that the system mounts. */
export function listCredentialPaths(env: NodeJS.ProcessEnv): string[] {
  return [
    ...Object.entries(env)
      .filter(([name]) => CREDENTIAL_PATH_VARIABLE.test(name))
      .flatMap(([, value = '']) => value.split(':')),
    join(env['CARGO_HOME'] ?? '', 'credentials.toml'),
    '/run/user',
    '/run/secrets',
    '/run/credentials',
    '/mnt/c/Users',
    '/mnt/wslg',
  ].filter((path) => isAbsolute(path) && existsSync(path));
}
