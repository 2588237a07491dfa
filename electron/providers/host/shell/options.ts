/** Splits arguments as getopt does. Lists of option names are separated by spaces. */

export interface Option {
  readonly name: string;
  readonly value: string | undefined;
}

export function splitNames(names: string): string[] {
  return names.split(/\s+/).filter(Boolean);
}

export class ParsedArguments {
  readonly options: Option[] = [];
  readonly operands: string[] = [];

  /** With `stopAtOperand`, all that follows the first operand is an operand, as for a program that runs another. */
  constructor(args: readonly string[], valueOptions = '', { stopAtOperand = false } = {}) {
    const takesValue = new Set(splitNames(valueOptions));
    for (let index = 0; index < args.length; index += 1) {
      const argument = args[index] ?? '';
      if (argument === '--' || (stopAtOperand && !/^-./.test(argument))) {
        this.operands.push(...args.slice(argument === '--' ? index + 1 : index));
        return;
      }
      if (argument.startsWith('--')) {
        const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
        this.options.push({ name, value: value ?? (takesValue.has(name) ? args[++index] : undefined) });
      } else if (/^-./s.test(argument)) {
        for (let offset = 1; offset < argument.length; offset += 1) {
          const name = `-${argument.charAt(offset)}`;
          const rest = argument.slice(offset + 1);
          const hasValue = takesValue.has(name) || /^\W/.test(rest);
          this.options.push({ name, value: hasValue ? rest || args[++index] : undefined });
          if (hasValue) break;
        }
      } else this.operands.push(argument);
    }
  }

  /** For options that add risk. It also matches an abbreviation, which getopt and git accept: `--out` for `--output`. */
  findOption(names: string): string | undefined {
    return this.#filterOptions(names)[0]?.name;
  }

  /** For options that remove risk. */
  hasExactOption(names: string): boolean {
    return this.getExactValues(names).length > 0;
  }

  hasOnlyOptions(names: string): boolean {
    return this.getExactValues(names).length === this.options.length;
  }

  getValues(names: string): string[] {
    return this.#filterOptions(names).flatMap(({ value }) => value ?? []);
  }

  getExactValues(names: string): string[] {
    const list = splitNames(names);
    return this.options.filter(({ name }) => list.includes(name)).map(({ value }) => value ?? '');
  }

  /** The values of all options except `names`. */
  getOtherValues(names: string): string[] {
    const list = splitNames(names);
    return this.options.flatMap(({ name, value }) =>
      value === undefined || list.includes(name) ? [] : value,
    );
  }

  #filterOptions(names: string): Option[] {
    const list = splitNames(names);
    return this.options.filter(({ name }) =>
      list.some((listed) => listed === name || (/^--./.test(name) && listed.startsWith(name))),
    );
  }
}
