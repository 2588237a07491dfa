/** For each real program: how to start it against a scripted model, and how its model names a tool. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  anthropicMessages,
  geminiContent,
  openaiResponses,
  type ToolCall,
  type WireFormat,
} from './wire-formats.ts';

/** Each run has a network namespace of its own, so the port is always free. */
export const MODEL_PORT = 18_080;
export const DUMMY_KEY = 'dummy-key-for-the-scripted-model';
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
const PLATFORM = `linux-${process.arch}`;
const PROMPT = 'Follow the script.';

export type Call = Omit<ToolCall, 'id'>;

export interface Driver {
  readonly wireFormat: WireFormat;
  /** Relative to the installed `node_modules`. */
  readonly executable: string;
  /** Selects the scripted model and a headless run. Nothing here concerns MCP servers, hooks or permissions. */
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Writes what the program's first interactive run would have left in `home`. */
  prepareHome?(home: string, projectDirectory: string): void;
  createMcpCall(server: string, tool: string, input: object): Call;
  createShellCall(command: string): Call;
  /** The call that must come first when `call` names a tool that is not in `toolNames`. */
  createLoadCall?(call: Call, toolNames: readonly string[]): Call | undefined;
  /** The call that keeps waiting when `result` says that the tool is still running. */
  createWaitCall?(result: string): Call | undefined;
}

export function createCodexCall(tool: string, input: object | string): Call {
  return { name: 'exec', input: `text(await tools.${tool}(${JSON.stringify(input)}))` };
}

export const DRIVERS = {
  'claude-code': {
    wireFormat: anthropicMessages,
    executable: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
    args: ['-p', PROMPT],
    env: {
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
    prepareHome(home, projectDirectory) {
      const state = {
        hasCompletedOnboarding: true,
        lastReleaseNotesSeen: '2.1.361',
        theme: 'dark',
        customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
        projects: { [projectDirectory]: { hasTrustDialogAccepted: true } },
      };
      writeFileSync(join(home, '.claude.json'), JSON.stringify(state, null, 2));
    },
    createMcpCall: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
    createShellCall: (command) => ({ name: 'Bash', input: { command } }),
    createLoadCall: ({ name }, toolNames) =>
      toolNames.includes(name) ? undefined : { name: 'ToolSearch', input: { query: `select:${name}` } },
  },
  codex: {
    wireFormat: openaiResponses,
    executable: '@openai/codex/bin/codex.js',
    args: [
      ...[
        'model_provider=scripted',
        `model_providers.scripted={name="scripted",base_url="${MODEL_URL}/v1",env_key="DUMMY_KEY",wire_api="responses"}`,
        'check_for_update_on_startup=false',
        'analytics.enabled=false',
        'feedback.enabled=false',
      ].flatMap((setting) => ['-c', setting]),
      'exec',
      PROMPT,
    ],
    env: { DUMMY_KEY },
    createMcpCall: (server, tool, input) =>
      createCodexCall(`mcp__${server.replaceAll('-', '_')}__${tool}`, input),
    createShellCall: (cmd) => createCodexCall('exec_command', { cmd }),
    createWaitCall(result) {
      const cellId = /^Script running with cell ID (\S+)/.exec(result)?.[1];
      return cellId ? { name: 'wait', input: { cell_id: cellId } } : undefined;
    },
  },
  'gemini-cli': {
    wireFormat: geminiContent,
    executable: '@google/gemini-cli/bundle/gemini.js',
    args: ['-m', 'gemini-2.5-pro', '-p', PROMPT],
    env: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_TELEMETRY_ENABLED: 'false' },
    prepareHome(home, projectDirectory) {
      const files = {
        'settings.json': {
          security: { auth: { selectedType: 'gemini-api-key' } },
          privacy: { usageStatisticsEnabled: false },
        },
        'trustedFolders.json': { [projectDirectory]: 'TRUST_FOLDER' },
      };
      mkdirSync(join(home, '.gemini'));
      for (const [name, content] of Object.entries(files))
        writeFileSync(join(home, '.gemini', name), JSON.stringify(content, null, 2));
    },
    createMcpCall: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
    createShellCall: (command) => ({ name: 'run_shell_command', input: { command } }),
  },
  opencode: {
    wireFormat: anthropicMessages,
    executable: `opencode-${PLATFORM}/bin/opencode`,
    args: ['run', PROMPT],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'anthropic/claude-sonnet-5',
        provider: { anthropic: { options: { baseURL: `${MODEL_URL}/v1`, apiKey: DUMMY_KEY } } },
      }),
      // With a plugin, opencode first tries to install its plugin types from the registry.
      npm_config_offline: 'true',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
    createMcpCall: (server, tool, input) => ({ name: `${server}_${tool}`, input }),
    createShellCall: (command) => ({ name: 'bash', input: { command, description: 'Scripted step' } }),
  },
  'copilot-cli': {
    wireFormat: anthropicMessages,
    executable: `@github/copilot-${PLATFORM}/copilot`,
    args: ['-p', PROMPT],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: MODEL_URL,
      COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
      COPILOT_MODEL: 'claude-sonnet-4.5',
    },
    createMcpCall: (server, tool, input) => ({ name: `${server}-${tool}`, input }),
    createShellCall: (command) => ({ name: 'bash', input: { command, description: 'Scripted step' } }),
  },
} satisfies Record<string, Driver>;

export type RealProgram = keyof typeof DRIVERS;
