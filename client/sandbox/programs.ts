/** What each known agent program needs inside the sandbox. In a list of names, a final slash marks a directory. */
import { basename, join } from 'node:path';
import type { HookProgramName } from '../../shared/setup/setup.ts';

export interface ProgramFiles {
  /** Writable. */
  readonly stateDirectories: readonly string[];
  /** Makes code run or steers the program in later sessions, so it is read-only, whether or not it exists. */
  readonly settings: readonly string[];
  /** Holds code that the program's other sessions load, so the run gets an empty directory of its own. */
  readonly privateDirectories?: readonly string[];
  readonly readablePaths?: readonly string[];
  /** In read-only directories, and the program exits if it cannot create them, so they get placeholders. */
  readonly requiredFiles?: readonly string[];
}

export interface SandboxProgram {
  readonly commandNames: readonly string[];
  readonly modelHosts: readonly string[];
  /** The variables that point it at another model server. */
  readonly urlVariables: readonly string[];
  /** The variables and settings that hold the credential for its model. */
  readonly credentialNames: readonly string[];
  /** Inserted before the user's arguments, which therefore override them. */
  readonly leadingArguments?: readonly string[];
  /** Turns off start-up downloads into directories that are read-only, which would only cause a prompt. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Fetched once when it starts in a terminal, with no setting to prevent that. That connection is denied unasked. */
  readonly announcementHost?: string;
  listFiles(home: string, env: NodeJS.ProcessEnv, project: string): ProgramFiles;
}

function createStateFiles(directory: string, settingNames: string): ProgramFiles {
  return {
    stateDirectories: [directory],
    settings: settingNames.split(' ').map((name) => join(directory, name)),
  };
}

export const SANDBOX_PROGRAMS: Record<HookProgramName, SandboxProgram> = {
  'claude-code': {
    commandNames: ['claude', 'claude-code'],
    modelHosts: ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com'],
    urlVariables: ['ANTHROPIC_BASE_URL'],
    variables: { DISABLE_AUTOUPDATER: '1', CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1' },
    credentialNames: [
      'ANTHROPIC_API_KEY',
      'ANTHROPIC_AUTH_TOKEN',
      'CLAUDE_CODE_OAUTH_TOKEN',
      'primaryApiKey',
    ],
    listFiles(home, env) {
      const directory = env['CLAUDE_CONFIG_DIR'] || join(home, '.claude');
      const { stateDirectories, settings } = createStateFiles(
        directory,
        'settings.json settings.local.json CLAUDE.md agents/ commands/ hooks/ local/ output-styles/ plugins/ rules/ skills/',
      );
      return {
        stateDirectories,
        // `.claude.json` lists the MCP servers.
        settings: [...settings, join(env['CLAUDE_CONFIG_DIR'] || home, '.claude.json')],
        privateDirectories: ['shell-snapshots', 'session-env', 'backups', 'ide'].map((name) =>
          join(directory, name),
        ),
        readablePaths: [join(home, '.local/share/claude')],
      };
    },
  },
  codex: {
    commandNames: ['codex'],
    modelHosts: ['api.openai.com', 'chatgpt.com', 'auth.openai.com'],
    urlVariables: ['OPENAI_BASE_URL'],
    credentialNames: ['OPENAI_API_KEY', 'CODEX_API_KEY', 'experimental_bearer_token'],
    leadingArguments: [
      // Its own sandbox needs a user namespace, which cannot be created inside this one.
      'sandbox_mode="danger-full-access"',
      // Each would ask for a host or a repository at every start.
      'check_for_update_on_startup=false',
      'features.plugins=false',
    ].flatMap((setting) => ['-c', setting]),
    announcementHost: 'raw.githubusercontent.com',
    listFiles(home, env) {
      const directory = env['CODEX_HOME'] || join(home, '.codex');
      return {
        ...createStateFiles(
          directory,
          'config.toml hooks.json .env AGENTS.md agents/ hooks/ packages/ plugins/ prompts/ rules/ skills/',
        ),
        privateDirectories: ['shell_snapshots', 'tmp', '.tmp'].map((name) => join(directory, name)),
      };
    },
  },
  'gemini-cli': {
    commandNames: ['gemini', 'gemini-cli'],
    modelHosts: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
    urlVariables: ['GOOGLE_GEMINI_BASE_URL'],
    credentialNames: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    listFiles: (home, env) =>
      createStateFiles(
        join(env['GEMINI_CLI_HOME'] || home, '.gemini'),
        'settings.json trustedFolders.json .env GEMINI.md agents/ commands/ extensions/ hooks/ policies/ skills/ tmp/bin/',
      ),
  },
  opencode: {
    commandNames: ['opencode', 'opencode-ai'],
    modelHosts: ['opencode.ai', 'models.dev', 'api.anthropic.com', 'api.openai.com'],
    urlVariables: ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL'],
    credentialNames: [
      'OPENCODE_API_KEY',
      'OPENCODE_CONFIG_CONTENT',
      'ANTHROPIC_API_KEY',
      'OPENAI_API_KEY',
      'apiKey',
    ],
    listFiles(home, env, project) {
      const dataDirectory = join(env['XDG_DATA_HOME'] || join(home, '.local/share'), 'opencode');
      const configDirectory = join(env['XDG_CONFIG_HOME'] || join(home, '.config'), 'opencode');
      return {
        stateDirectories: [
          dataDirectory,
          join(env['XDG_STATE_HOME'] || join(home, '.local/state'), 'opencode'),
        ],
        settings: [join(dataDirectory, 'bin/'), join(configDirectory, 'opencode.json')],
        // Its snapshots are git repositories, whose configuration it would run.
        privateDirectories: [join(dataDirectory, 'snapshot')],
        readablePaths: [configDirectory],
        requiredFiles: [join(configDirectory, '.gitignore'), join(project, '.opencode/.gitignore')],
      };
    },
  },
  'copilot-cli': {
    commandNames: ['copilot'],
    modelHosts: ['*.githubcopilot.com'],
    urlVariables: ['COPILOT_PROVIDER_BASE_URL'],
    credentialNames: ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY'],
    listFiles: (home, env) =>
      createStateFiles(
        env['COPILOT_HOME'] || join(home, '.copilot'),
        'config.json settings.json mcp-config.json lsp-config.json agents/ extensions/ hooks/ installed-plugins/ pkg/ skills/',
      ),
  },
  cursor: {
    commandNames: ['cursor-agent'],
    modelHosts: ['*.cursor.sh'],
    urlVariables: [],
    credentialNames: ['CURSOR_API_KEY'],
    listFiles: (home) =>
      createStateFiles(
        join(home, '.cursor'),
        'mcp.json hooks.json permissions.json cli-config.json argv.json commands/ extensions/ hooks/ plugins/ rules/ skills/',
      ),
  },
};

const PACKAGE_RUNNERS = ['node', 'npx', 'bunx', 'pnpx'];

/** Recognises `claude`, `/path/to/codex.js`, `node gemini.js` and `npx @openai/codex@latest`. */
export function findProgram(
  command: readonly string[],
): { name: HookProgramName; index: number } | undefined {
  const index = PACKAGE_RUNNERS.includes(basename(command[0] ?? ''))
    ? command.findIndex((word, wordIndex) => wordIndex > 0 && !word.startsWith('-'))
    : 0;
  const commandName = basename(command[index] ?? '').replace(/\.(?:[cm]?js|exe)$|@.*$/, '');
  const name = (Object.keys(SANDBOX_PROGRAMS) as HookProgramName[]).find((key) =>
    SANDBOX_PROGRAMS[key].commandNames.includes(commandName),
  );
  return name && { name, index };
}
