/** The hook's command line, for programs that give it to a shell. */
import { quoteWords } from '../../shared/text/shell-quote.ts';
import type { CommandLine, ProgramContext } from './definition.ts';

export interface ShellCommand {
  readonly command: string;
  /** The token file as `command` spells it, which identifies our entry in a list of hooks. */
  readonly marker: string;
}

/** PowerShell also takes typographic single quotes as delimiters. */
function quotePowerShellWord(word: string): string {
  return `'${word.replaceAll(/['‘-‛]/g, '$&$&')}'`;
}

/** For PowerShell on Windows, else a POSIX shell. Any failure, even a missing executable, gives exit code 2. */
export function formatHookCommand(hook: CommandLine, { platform, tokenFile }: ProgramContext): ShellCommand {
  const quoteWord = platform === 'win32' ? quotePowerShellWord : quoteWords;
  const words = [hook.command, ...hook.args].map((word) => quoteWord(word)).join(' ');
  return {
    command: platform === 'win32' ? `& ${words}; if ($LASTEXITCODE -ne 0) { exit 2 }` : `${words} || exit 2`,
    marker: quoteWord(tokenFile),
  };
}
