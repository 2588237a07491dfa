import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isCredentialVariable } from './credentials.ts';

/** Addresses of the desktop and of helpers outside, code for the shells that start the sandbox, and our own. */
const OUTSIDE_VARIABLE =
  /^(?:DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_\w+|SSH_(?:AUTH_SOCK|AGENT_PID)|\w*ASKPASS\w*|GPG_AGENT_INFO|GNOME_KEYRING_\w+|KRB5CCNAME|DOCKER_HOST|CONTAINER_HOST|TMUX|TMUX_PANE|STY|\w*IPC_HO\w+|WSL_INTEROP|BASH_ENV|BASH_FUNC_.*|SHELLOPTS|GIT_CONFIG_(?:COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)|COUNTERSIGN_(?:TOKEN|SOCKET|PASSPHRASE))$/;

/** For each variable that moves a package cache, the name of its directory. */
const CACHE_DIRECTORIES = {
  XDG_CACHE_HOME: 'cache',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-modules',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
};

/** `env` without credentials and without addresses outside the sandbox. `keptNames` stay whatever they hold. */
export function filterEnvironment(env: NodeJS.ProcessEnv, keptNames: readonly string[]): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value = '']) =>
        !OUTSIDE_VARIABLE.test(name) && (keptNames.includes(name) || !isCredentialVariable(name, value)),
    ),
  );
}

/**
 * Points package managers at `cacheDirectory`. They run what their caches hold without checking it again, so a cache
 * that was shared with the outside would let a run plant code there.
 */
export function createCacheVariables(
  cacheDirectory: string,
  home: string,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const browsersDirectory = env['PLAYWRIGHT_BROWSERS_PATH'] || join(home, '.cache/ms-playwright');
  return {
    ...Object.fromEntries(
      Object.entries(CACHE_DIRECTORIES).map(([name, directory]) => [name, join(cacheDirectory, directory)]),
    ),
    MAVEN_ARGS: `${env['MAVEN_ARGS'] ?? ''} -Dmaven.repo.local=${join(cacheDirectory, 'maven')}`.trim(),
    ...(existsSync(browsersDirectory) && { PLAYWRIGHT_BROWSERS_PATH: browsersDirectory }),
  };
}
