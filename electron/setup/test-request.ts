import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { z } from 'zod';
import type { CommandLine } from '../../client/programs/definition.ts';
import manifest from '../../package.json' with { type: 'json' };
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import type { TestRequestResult } from '../../shared/setup/setup.ts';

const resultSchema = z.union([
  z.object({ execution_id: z.string() }),
  z.object({ error: z.object({ message: z.string() }) }),
]);

/**
 * Starts the bridge with no PATH, as a program opened from the Dock might, and has it propose a plan. It does not wait
 * for a decision, since the policy may send the plan to the Inbox.
 */
export async function sendTestRequest(
  { command, args }: CommandLine,
  program: string,
): Promise<TestRequestResult> {
  const client = new Client({ name: 'countersign-test', version: manifest.version });
  try {
    await client.connect(
      new StdioClientTransport({
        command,
        args: [...args, '--wait', '0'],
        env: { PATH: '' },
        stderr: 'ignore',
      }),
    );
    const { tools } = await client.listTools();
    const { structuredContent } = await client.callTool({
      name: 'agent_plan_prepare',
      arguments: {
        title: `Test request for ${program}`,
        steps: ['Start the configured command.', 'Reach Countersign with its token.', 'Store this plan.'],
      },
    });
    const result = resultSchema.parse(structuredContent);
    if ('error' in result) throw new Error(result.error.message);
    return { execution_id: result.execution_id, tools: tools.length };
  } catch (error) {
    throw new Refusal(
      'test_failed',
      `The test request, which stores a plan, did not get through. ${getErrorMessage(error)}`,
    );
  } finally {
    await client.close();
  }
}
