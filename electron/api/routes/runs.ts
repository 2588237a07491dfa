import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { LAUNCHER_HEADER, LAUNCHER_SECRET_FILE_NAME, type RunEvent } from '../../../shared/runs/run.ts';
import { runDirectorySchema, runRequestSchema } from '../../../shared/runs/schemas.ts';
import { hashToken } from '../../agents/tokens.ts';
import type { StartedRun } from '../../runs/runs.ts';
import { getBearerToken, type ApiRequest, type Route } from '../route.ts';

/** Replaces the file instead of writing through it, so that its mode is always 0600. */
export function writeLauncherSecret(home: string, secret: string): void {
  const path = join(home, LAUNCHER_SECRET_FILE_NAME);
  rmSync(path, { force: true });
  writeFileSync(path, secret, { mode: 0o600, flag: 'wx' });
}

async function* streamEvents({ id, token, ended }: StartedRun): AsyncGenerator<string> {
  const formatEvent = (event: RunEvent): string => `${JSON.stringify(event)}\n`;
  yield formatEvent({ type: 'started', id, token });
  const ending = await ended;
  if (ending) yield formatEvent({ type: 'stopped', ...ending });
}

/** A token alone starts no run: the caller must also have read `launcherSecret`, which no sandbox can. */
export function createRunRoutes(launcherSecret: string): Route[] {
  function checkLauncher({ headers }: ApiRequest): void {
    if (hashToken(String(headers[LAUNCHER_HEADER])) === hashToken(launcherSecret)) return;
    throw new Refusal('launcher_required', 'Only `countersign run`, outside any sandbox, can start a run.');
  }

  return [
    {
      method: 'POST',
      path: '/v1/runs/settings',
      handle(request) {
        checkLauncher(request);
        const { directory } = parseOrRefuse(runDirectorySchema, request.body, 'body');
        return { json: request.workspace.runs.settings.getLaunchSettings(directory) };
      },
    },
    {
      method: 'POST',
      path: '/v1/runs',
      handle(request) {
        checkLauncher(request);
        const { workspace, headers, body, signal } = request;
        const run = workspace.runs.startRun(
          () => workspace.authenticateToken(getBearerToken(headers)),
          parseOrRefuse(runRequestSchema, body, 'body'),
          signal,
        );
        return { contentType: 'application/jsonl', stream: streamEvents(run) };
      },
    },
    {
      method: 'POST',
      path: '/v1/run/connections',
      handle: async ({ workspace, caller, body }) => ({
        json: await workspace.decideConnection(caller, body),
      }),
    },
  ];
}
