import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { defineCommand } from './commands/hook.ts';
import { parseHookArguments } from './hook-arguments.ts';

test("the hook's options equal commander's, with the defaults and with every flag", () => {
  vi.stubEnv('COUNTERSIGN_MISSION', 'mission-1');
  const command = new Command();
  defineCommand(command);
  command.action(() => {});
  const values = { '--program': 'codex', '--wait': '7' };
  const everyFlag = command.options.flatMap(({ long }) => [long, values[long] ?? `value of ${long}`]);
  for (const args of [[], everyFlag])
    expect(parseHookArguments(args)).toEqual(command.parse(args, { from: 'user' }).opts());
});

test.each(['--help', '--wait 1.5', '--wait', '--program constructor', '--unknown', 'extra'])(
  '%s is left to commander',
  (args) => {
    expect(parseHookArguments(args.split(' '))).toBeUndefined();
  },
);
