import { appendFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeFile } from 'atomically';
import type { Command } from 'commander';
import { DEFAULT_GRANTS } from '../../../shared/agents/agent.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import { pair } from '../../pair.ts';
import { printResult } from '../answer.ts';
import { addLocationOptions } from '../connection.ts';

interface Options {
  readonly home?: string;
  readonly socket?: string;
  readonly capability?: string[];
  readonly repository?: string[];
  readonly audit?: boolean;
  readonly tokenFile?: string;
  readonly json?: boolean;
}

export function defineCommand(command: Command): void {
  addLocationOptions(command)
    .description('ask the app for a token, which it gives once you confirm in the window')
    .argument('[name]', 'what the window calls this agent', 'Command line')
    .option('--capability <class...>', 'the capabilities to ask for, such as "github.*" (default: all)')
    .option('--repository <name...>', 'the repositories to ask for, such as "acme/*" (default: none)')
    .option('--audit', 'also ask to export the evidence of the whole workspace')
    .option('--token-file <file>', 'save the token in an owner-only file instead of printing it')
    .option('--json', 'print the result as JSON')
    .action(runPair);
}

async function runPair(name: string, options: Options): Promise<void> {
  const {
    home,
    socket,
    tokenFile,
    capability = DEFAULT_GRANTS.capabilities,
    repository = DEFAULT_GRANTS.repositories,
    audit = false,
  } = options;
  await printResult(
    options.json,
    async () => {
      if (tokenFile !== undefined) checkWritable(tokenFile);
      const { agent, token } = await pair({
        home,
        socket,
        name,
        grants: { capabilities: capability, repositories: repository, audit },
        onCode: (code) => console.error(`Confirm in Countersign if it shows the code ${code}.`),
      });
      if (tokenFile === undefined) return { agent, token };
      await writeFile(tokenFile, `${token}\n`, { mode: 0o600 });
      return { agent };
    },
    ({ agent, token }) => [token ?? `Paired as ${agent.name}. The token is in ${tokenFile}.`],
  );
}

/** Called before pairing, because the app returns the token only once. */
function checkWritable(file: string): void {
  const existed = existsSync(file);
  try {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, '');
    if (!existed) rmSync(file);
  } catch (error) {
    throw new Refusal(
      'not_saved',
      `${file} cannot be written (${getErrorMessage(error)}), so nothing was paired.`,
    );
  }
}
