/** Finds the session that an MCP call belongs to, under the id that the same program gives its hook. */
import type { ServerContext } from '@modelcontextprotocol/server';
import { sessionIdSchema, type MinimalAnswer } from '../../shared/actions/proposal.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Client } from '../client.ts';

/** Claude Code and Copilot CLI set these when they start an MCP server. */
const SESSION_VARIABLES = ['CLAUDE_CODE_SESSION_ID', 'COPILOT_AGENT_SESSION_ID'];

function parseSessionId(value: unknown): string | undefined {
  return sessionIdSchema.safeParse(value).data;
}

export class SessionTracker {
  readonly #client: Client<MinimalAnswer>;
  #sessionId = SESSION_VARIABLES.map((name) => parseSessionId(process.env[name])).find(Boolean);

  constructor(client: Client<MinimalAnswer>) {
    this.#client = client;
  }

  /** The bridge outlives a session of Claude Code, as after `/clear`, so its latest hook event has precedence. */
  recordHookEvent(hookArguments: JsonObject): void {
    this.#sessionId = parseSessionId(hookArguments['session_id']) ?? this.#sessionId;
  }

  /** Returns a client whose proposals name the session of the request. Codex names it in each one. */
  getClient(context: ServerContext): Client<MinimalAnswer> {
    const client = this.#client;
    const session_id = parseSessionId(context.mcpReq._meta?.['sessionId']) ?? this.#sessionId;
    if (session_id === undefined) return client;
    return {
      ...client,
      propose: (proposal, options) => client.propose({ ...proposal, session_id }, options),
    };
  }
}
