/**
 * Makes a practice workspace, connects it to the stand-ins and pairs its agent, so that the app needs no way of
 * doing so without the principal. It is a process of its own because the keychain library stays with the first
 * bus that it finds.
 */
import { text } from 'node:stream/consumers';
import { Lifecycle } from '../electron/workspace/lifecycle.ts';
import type { RuleDraft } from '../shared/policy/saved-rule.ts';
import type { GitHubSettings } from '../shared/providers/github/channels.ts';
import type { MailSettings } from '../shared/providers/mail/settings.ts';
import { getErrorMessage, Refusal } from '../shared/refusal.ts';

/** Comes as JSON on standard input. The agent's token goes to standard output. */
export interface Provisioning {
  readonly home: string;
  readonly mail: MailSettings;
  readonly github: GitHubSettings;
  /** Absent the first time. */
  readonly token?: string;
  /** Saves the sample rule, the first time. */
  readonly samples: boolean;
}

const ALL_GRANTS = {
  capabilities: ['*'],
  repositories: ['*'],
  accounts: { mail: ['*'], github: ['*'], git: ['*'] },
  read_mail: [{ account: '*' }],
  audit: true,
};

const SAMPLE_RULE: RuleDraft = {
  effect: 'deny',
  capability: 'host.command.run',
  bounds: { commands: [{ tokens: ['make', 'deploy'], prefix: true }] },
  note: 'CI deploys. Open a pull request instead.',
};

async function provisionWorkspace({ home, mail, github, token, samples }: Provisioning): Promise<string> {
  const lifecycle = new Lifecycle({ home, practice: true, log: () => {} });
  try {
    await lifecycle.start();
    const state = lifecycle.getState();
    if (state.status !== 'ready') {
      throw new Refusal('not_open', `The practice workspace did not open: ${JSON.stringify(state)}`);
    }
    const workspace = lifecycle.getWorkspace();
    // The stand-in's port may have changed, which would otherwise make it another server with an account of its own.
    const replaces = workspace.vault.accounts.getAccount('github')?.name;
    await Promise.all([
      workspace.providers.mail.connect(mail),
      workspace.providers.github.connect({ ...github, replaces }),
    ]);
    const { agents } = workspace;
    const agent = agents.get(agents.findIdByToken(token ?? '') ?? '');
    // A sample agent from an earlier release gets the kinds of grant that were added since.
    if (
      agent &&
      agent.status !== 'revoked' &&
      Object.keys(ALL_GRANTS).some((kind) => !(kind in agent.grants))
    )
      agents.setGrants(agent.id, { ...ALL_GRANTS, ...agent.grants });
    if (samples && !token) workspace.rules.editor.saveRules({ rules: [SAMPLE_RULE] }, 'editor');
    return token ?? agents.createAgent('Sample agent', ALL_GRANTS).token;
  } finally {
    await lifecycle.close();
  }
}

try {
  console.log(await provisionWorkspace(JSON.parse(await text(process.stdin)) as Provisioning));
} catch (error) {
  console.error(getErrorMessage(error));
  process.exitCode = 1;
}
