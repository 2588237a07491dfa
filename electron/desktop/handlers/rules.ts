import { homedir } from 'node:os';
import type { StepUpProof } from '../../../shared/ipc/actions.ts';
import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { rulesChannels } from '../../../shared/ipc/rules.ts';
import type { AuthenticationProof } from '../../policy/authentication.ts';
import { approveAndAllow, getActionRules, type ActionRuleDependencies } from '../../rules/action-rules.ts';
import { tryCommand } from '../../rules/dry-run.ts';
import { suggestRules } from '../../rules/history-analysis.ts';
import type { Host } from '../host.ts';

const RULES_FILE_FILTER = { name: 'Countersign rules', extensions: ['json'] };

export function createRuleHandlers(host: Host): Handlers<typeof rulesChannels> {
  const getRules = (): ActionRuleDependencies => host.getWorkspace().rules;
  const loadImporter = () => import('../../rules/import/index.ts');

  async function verifyProof(
    proof: StepUpProof | undefined,
    signal: AbortSignal,
  ): Promise<AuthenticationProof> {
    const { stepUp } = host.getWorkspace();
    const authentication = await stepUp.verifyProof(proof, 'change a rule', host.promptTouchId);
    signal.throwIfAborted();
    return authentication;
  }

  return {
    'rules.list': () => getRules().editor.listRules(),
    'rules.review': (change) => getRules().editor.reviewRules(change),
    async 'rules.save'({ origin, step_up, ...change }, signal) {
      const authentication = await verifyProof(step_up, signal);
      return { ids: getRules().editor.saveRules(change, origin, authentication) };
    },
    async 'rules.set-enabled'({ id, enabled, step_up }, signal) {
      const authentication = await verifyProof(step_up, signal);
      getRules().editor.setEnabled(id, enabled, authentication);
    },
    async 'rules.delete'({ id, step_up }, signal) {
      const authentication = await verifyProof(step_up, signal);
      getRules().editor.deleteRule(id, authentication);
    },
    'rules.try': (trial) => tryCommand(getRules(), trial),
    'rules.suggest': () => suggestRules(getRules()),
    'rules.import': async ({ program }) =>
      (await loadImporter()).importProgramRules(getRules(), program, { home: homedir(), env: process.env }),
    async 'rules.load-file'() {
      const path = await host.chooseFile(RULES_FILE_FILTER);
      return path === null ? null : (await loadImporter()).importRulesFile(getRules(), path);
    },
    async 'rules.save-file'() {
      const path = await host.chooseSavePath('countersign-rules.json', RULES_FILE_FILTER);
      if (path !== null) await (await loadImporter()).writeRulesFile(getRules(), path);
      return path;
    },
    'rules.for-action': ({ id, scope }) => getActionRules(getRules(), id, scope),
    async 'rules.approve-and-allow'({ step_up, ...acceptance }, signal) {
      const authentication = await verifyProof(step_up, signal);
      return approveAndAllow(getRules(), acceptance, authentication);
    },
  };
}
