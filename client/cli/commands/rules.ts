import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { RuleCheck } from '../../../shared/policy/saved-rule.ts';
import { quoteWords } from '../../../shared/text/shell-quote.ts';
import { createTransport, type ConnectOptions } from '../../transport.ts';
import { printResult } from '../answer.ts';
import { addConnectionOptions } from '../connection.ts';

interface Options extends ConnectOptions {
  readonly cwd?: string;
  readonly json?: boolean;
}

export function defineCommand(command: Command): void {
  command.description('see how the rules apply to this agent');
  addConnectionOptions(command.command('check'))
    .description('say whether a shell command would run, ask or be denied, without proposing it')
    .argument('<command...>', 'one quoted shell command, or a program and its arguments after --')
    .option('--cwd <dir>', 'the directory that it would run in (default: the current one)')
    .option('--json', 'print the result as JSON')
    .action(runCheck);
}

/** The caller's shell has already split and unquoted several words, so each is quoted again. */
function joinWords(words: readonly string[]): string {
  // `=` stays unquoted, so that a leading `NAME=value` is still an assignment.
  const quoteWord = (word: string): string =>
    word
      .split('=')
      .map((part) => quoteWords(part))
      .join('=');
  return (words.length === 1 ? words : words.map(quoteWord)).join(' ');
}

function formatCheck({ effect, reason, rules, flags }: RuleCheck): string[] {
  return [
    effect,
    `Reason: ${reason}`,
    ...rules.map(({ description, digest }) => `Rule: ${description} (${digest})`),
    ...flags.map(({ code, message }) => `Flag: ${code}: ${message}`),
  ];
}

async function runCheck(words: string[], options: Options): Promise<void> {
  const input = { command: joinWords(words), cwd: resolve(options.cwd ?? '.') };
  const body = { capability: 'host.command.run', input };
  await printResult(
    options.json,
    () => createTransport(options).requestJson<RuleCheck>('POST', '/v1/rules/check', { body }),
    formatCheck,
  );
}
