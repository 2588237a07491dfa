import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startHarness } from '../../workspace/testing/harness.ts';
import { approveAndAllow, getActionRules } from '../action-rules.ts';

export const COMMAND = 'host.command.run';
export const EDIT = 'host.file.edit';

export function createTempDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'rules-')));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function createProject() {
  const root = join(createTempDirectory(), 'shop');
  mkdirSync(join(root, '.git'), { recursive: true });
  writeFileSync(join(root, '.git', 'HEAD'), 'ref: refs/heads/main\n');
  return root;
}

export function createCommandRule(effect, prefix, fields = {}) {
  const bounds = { commands: [{ tokens: prefix.split(' '), prefix: true }] };
  return { effect, capability: COMMAND, bounds, ...fields };
}

/** The harness with a project. Commands are only proposed, never run. */
export async function startRulesHarness() {
  const harness = await startHarness();
  const project = createProject();
  const propose = async (capability, input, client = harness) =>
    (await client.proposeAction(capability, input)).execution;
  const getOffer = (id, scope?) => getActionRules(harness.workspace.rules, id, scope).offer;
  return Object.assign(harness, {
    project,
    propose,
    getOffer,
    proposeCommand: (command, { cwd = project, client = harness } = {}) =>
      propose(COMMAND, { command, cwd }, client),
    proposeEdit: (path, after = 'x') =>
      propose(EDIT, { path: join(project, path), cwd: project, before: null, after }),
    saveRules: (...rules) => harness.workspace.rules.editor.saveRules({ rules }, 'editor'),
    listRules: () => harness.workspace.rules.editor.listRules().rules,
    checkCommand: (command, { cwd = project, client = harness } = {}) =>
      client.requestOk('POST', '/v1/rules/check', { capability: COMMAND, input: { command, cwd } }),
    acceptOffer({ execution_id: id, input_hash }, choiceId?, scope?) {
      const { choices, default_choice } = getOffer(id, scope);
      const choice_digest = choices.find((choice) => choice.id === (choiceId ?? default_choice)).digest;
      return approveAndAllow(harness.workspace.rules, { id, input_hash, choice_digest, scope });
    },
  });
}
