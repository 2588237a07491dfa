/** The OAuth sign-in of the simulated account: the production refresh, against a server that rotates refresh tokens. */

const ACCOUNT_ID = 'github';
const SCENARIOS = ['reply', 'reply', 'reply', 'reply', 'lose_request', 'lose_reply'];

/** The access token and the refresh token of a grant are the same string. */
function createGrant(token: string) {
  const client = { token_endpoint: 'https://github.example/token', client_id: 'countersign' };
  return { ...client, access_token: token, refresh_token: token };
}

function getSuccessorToken(token: string) {
  return `${token}+`;
}

/** Gives the account a new credential id. */
export function connectAccount({ workspace }, token: string) {
  workspace.vault
    .openConnection(ACCOUNT_ID)
    .save('octo', { server: 'https://github.example', oauth: createGrant(token) });
}

/** The token endpoint, with its own record of every rotation. It outlives the app's crashes. */
export class FakeTokenEndpoint {
  /** By rotated token, the instance of the app that received its successor, or null if the reply was lost. */
  readonly rotations = new Map();
  /** The access tokens that the app has returned to a provider. */
  readonly usedTokens = new Set<string>();
  readonly #world;

  constructor(world) {
    this.#world = world;
  }

  /** A crash may lose the successor of `token`, but only before that successor was used. */
  isSuperseded(token: string) {
    return (
      this.rotations.get(token) === this.#world.machine.instance ||
      this.usedTokens.has(getSuccessorToken(token))
    );
  }

  /** Stands in for `fetch`. */
  async handleRequest({ body }) {
    const { oracle, machine, pickRandom } = this.#world;
    const token = body.get('refresh_token');
    oracle.checkInvariant(!this.isSuperseded(token), 'once', `the refresh token ${token} was sent twice`);
    if (this.rotations.has(token)) return Response.json({ error: 'invalid_grant' }, { status: 400 });
    const scenario = pickRandom(SCENARIOS);
    if (scenario !== 'lose_request')
      this.rotations.set(token, scenario === 'reply' ? machine.instance : null);
    if (scenario !== 'reply') throw new TypeError('fetch failed');
    const next = getSuccessorToken(token);
    return Response.json({ token_type: 'bearer', access_token: next, refresh_token: next, expires_in: 600 });
  }
}

/** Up to three providers need the access token at once, usually because the service rejected the stored one. */
async function requestAccessTokens({ workspace, oracle, tokenEndpoint, randomInt, drawBoolean }) {
  const { accounts } = workspace.vault;
  const account = accounts.getAccount(ACCOUNT_ID);
  if (accounts.tokens.isExpired(ACCOUNT_ID))
    accounts.tokens.renewGrant(account, createGrant(`renewed-${randomInt(1e9)}`));
  const rejectedToken = drawBoolean(0.7) ? accounts.tokens.getGrant(ACCOUNT_ID).access_token : undefined;
  const requests = Array.from({ length: 1 + randomInt(3) }, async () => {
    const token = await accounts.tokens.getAccessToken(account, rejectedToken);
    oracle.checkInvariant(!tokenEndpoint.isSuperseded(token), 'kept', `the successor of ${token} is gone`);
    tokenEndpoint.usedTokens.add(token);
  });
  await Promise.allSettled(requests);
  await Promise.all(requests);
}

export async function refreshToken(world) {
  const { workspace, oracle, machine } = world;
  const listMissionStatuses = () =>
    [...oracle.missions.keys()].map((id) => workspace.missions.getDetail(id).mission.status).join();
  const statuses = listMissionStatuses();
  try {
    await requestAccessTokens(world);
  } finally {
    oracle.checkInvariant(
      !machine.instance.alive ||
        (workspace.vault.accounts.getAccount(ACCOUNT_ID).credential_id === oracle.credential &&
          listMissionStatuses() === statuses),
      'sound',
      'a token refresh changed the credential id or the status of a mission',
    );
  }
}
