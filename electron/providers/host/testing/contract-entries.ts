import { join } from 'node:path';
import { startHarness } from '../../../workspace/testing/harness.ts';
import type { ContractEntries } from '../../testing/contract.ts';
import { createTestProject } from '../shell/testing/project.ts';

const REFUND = { cents: 500 };
const REFUND_BOUNDS = {
  arguments: [[{ name: 'cents', max: 500 }], [{ name: 'cents', max: 499 }]],
  argument_names: ['cents', 'dollars'],
};

/** `createCase` receives a project, and the bounds for a directory outside it. */
async function startInProject(createCase) {
  const { root, homeDirectory } = createTestProject();
  const { input, bounds } = createCase(root, [join(homeDirectory, 'notes'), join(homeDirectory, 'other')]);
  return { app: await startHarness(), input, bounds: { project: [root, homeDirectory], ...bounds } };
}

export const contractEntries: ContractEntries = {
  'host.command.run': () =>
    startInProject((root, directories) => ({
      input: { command: 'cp ../notes/todo.txt src/todo.txt', cwd: root },
      bounds: {
        commands: [[{ tokens: ['cp'], prefix: true }], [{ tokens: ['ls'], prefix: true }]],
        groups: ['edit', 'git'],
        paths: ['src/**', 'docs/**'],
        read_directories: directories,
        write_directories: [...directories, { command: 'touch ../notes/new.txt', cwd: root }],
      },
    })),
  'host.file.edit': () =>
    startInProject((root, directories) => {
      const createEdit = (path: string) => ({ path, before: 'text\n', after: 'new text\n' });
      return {
        input: createEdit(join(root, 'src/app.ts')),
        bounds: {
          paths: ['src/**', 'docs/**'],
          write_directories: [...directories, createEdit(join(directories[0], 'todo.txt'))],
        },
      };
    }),
  'host.tool.call': async () => ({
    app: await startHarness(),
    input: { tool: 'WebFetch', arguments: { url: 'https://docs.example/a' }, cwd: '/project' },
    bounds: {
      tools: ['WebFetch', 'Deploy'],
      hosts: ['docs.example', 'other.example'],
      arguments: [[{ name: 'url', matches: ['https://**'] }], [{ name: 'url', matches: ['http://**'] }]],
      argument_names: ['url', 'query'],
    },
  }),
  async 'billing.refund'() {
    const app = await startHarness();
    app.workspace.providers.host.declareCapability({
      id: 'billing.refund',
      label: 'Refund',
      approval: 'ask',
    });
    return { app, input: REFUND, bounds: REFUND_BOUNDS };
  },
};
