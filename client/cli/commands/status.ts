import type { Command } from 'commander';
import { connect, type Client } from '../../client.ts';
import type { ConnectOptions } from '../../transport.ts';
import { printResult, printAnswer } from '../answer.ts';
import { parseSeconds, addConnectionOptions } from '../connection.ts';

interface Options extends ConnectOptions {
  readonly wait?: number;
  readonly withdraw?: boolean;
  readonly chain?: boolean;
  readonly includeSecrets?: boolean;
  readonly json?: boolean;
}

export function defineCommand(command: Command): void {
  addConnectionOptions(command)
    .description('show one action, or who this agent is and what it has open')
    .argument('[id]', 'an execution id')
    .option('--wait <seconds>', 'wait this long for the action to end', parseSeconds)
    .option('--withdraw', 'withdraw the action, so that it cannot run')
    .option('--chain', "print a completed action's chain, for `countersign verify`")
    .option('--include-secrets', 'with --chain, keep a payload that holds a secret')
    .option('--json', 'print the result as JSON')
    .action(runStatus);
}

async function runStatus(id: string | undefined, options: Options, command: Command): Promise<void> {
  const client = connect(options);
  const { wait, withdraw, chain, json } = options;
  const modeFlagCount = [wait, withdraw, chain].filter((flag) => flag !== undefined).length;
  if (modeFlagCount > (id === undefined ? 0 : 1)) {
    command.error('error: give an execution id and only one of --wait, --withdraw and --chain');
  }
  if (id === undefined) await printOverview(client, json);
  else if (chain && json)
    await printResult(
      json,
      () => client.chain(id, options),
      () => [],
    );
  else if (chain) console.log(JSON.stringify(await client.chain(id, options)));
  else if (withdraw)
    await printResult(
      json,
      () => client.withdraw(id),
      ({ message }) => [message],
    );
  else await printAnswer(options, () => client.action(id, { wait }));
}

async function printOverview(client: Client, json: boolean | undefined): Promise<void> {
  await printResult(
    json,
    async () => ({ ...(await client.whoami()), actions: await client.unsettled() }),
    ({ agent, actions }) => [
      `Countersign is running. This agent is ${agent.name} (${agent.status}).`,
      ...actions.map((action) => `${action.id}  ${action.status}  ${action.title}`),
      ...(actions.length === 0 ? ['It has nothing open.'] : []),
    ],
  );
}
