import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startPracticeGitHub } from '../../../../practice/github/index.ts';
import type { Exchange, Operation } from '../../../../practice/github/server.ts';
import { referenceMissing } from '../../../../shared/testing/reference.ts';
import { startHarness } from '../../../workspace/testing/harness.ts';
import { createOpenApiChecker } from './openapi.ts';

export const checkExchange = referenceMissing ? () => [] : createOpenApiChecker();

/**
 * A whole workspace connected to the stand-in. When the test ends, every request and reply that passed between
 * them is checked against GitHub's OpenAPI description.
 */
export async function startGitHubHarness() {
  const directory = mkdtempSync(join(tmpdir(), 'countersign-github-'));
  const exchanges: Exchange[] = [];
  const github = await startPracticeGitHub({
    dir: directory,
    onExchange: (exchange) => exchanges.push(exchange),
  });
  onTestFinished(async () => {
    await github.close();
    rmSync(directory, { recursive: true, force: true });
    expect(exchanges.flatMap(checkExchange)).toEqual([]);
  });
  const app = await startHarness();
  await app.workspace.providers.github.connect(github.settings);

  const submitProposal = (operation: string, input, agent = app) =>
    agent.proposeAction(`github.${operation}`, { repository: github.repository, ...input });
  /** Gives the action's id. */
  const proposeOperation = async (operation: string, input, agent = app): Promise<string> =>
    (await submitProposal(operation, input, agent)).execution.execution_id;
  const getDetail = (id: string) => app.workspace.gate.getDetail(id);

  return {
    app,
    github,
    git: github.git,
    exchanges,
    proposeOperation,
    getDetail,
    proposeWrite: (branch: string, files, extra = {}, agent = app) =>
      proposeOperation('content.write', { branch, message: 'Change', files, ...extra }, agent),
    /** Runs a read to its end, and gives its detail. */
    async runRead(operation: string, input) {
      const id = await proposeOperation(operation, input);
      await app.workspace.gate.waitUntilIdle();
      return getDetail(id);
    },
    /** Approves as one set, and gives the last action's detail. */
    async approveActions(...ids: string[]) {
      await app.approveAndWait(...ids);
      return getDetail(ids.at(-1)!);
    },
    /** Opens a pull request as someone else, and gives the input of its merge. */
    openPullRequest(files = { 'a.txt': 'A\n' }, head = 'feature') {
      const expected_head_sha = github.git.commitFiles(head, files);
      return { number: github.openPull({ head, base: 'main', title: 'Add a feature' }), expected_head_sha };
    },
    findFlag: (id: string, code: string) => getDetail(id).flags.find((flag) => flag.code === code),
    listCalls: (operation: Operation) => exchanges.filter((exchange) => exchange.operation === operation),
    readFileBytes: (branch: string, path: string) =>
      github.git.runGitBytes(['cat-file', 'blob', `refs/heads/${branch}:${path}`]),
    getFileMode: (branch: string, path: string) =>
      github.git.runGit(['ls-tree', branch, '--', path]).slice(0, 6),
  };
}

export function createNumberedLines(count: number): string {
  return Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');
}
