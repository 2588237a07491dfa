/** Runs generated scripts in bash. Their only program is a function that prints its arguments. */
import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getFuzzParameters, joinFragments } from '../../../../shared/testing/fuzz.ts';
import { createTestProject } from './testing/project.ts';

const { seed, numRuns: RUN_COUNT } = getFuzzParameters(600, 15);
/** Each call is one write without a newline, so that the commands of a pipeline cannot interleave. */
const PRELUDE = `exec 9>&1 >/dev/null 2>&1
record() { local call; printf -v call '%s\\1' "$PWD" "$@"; printf '%s\\2' "\${call//$'\\n'/$'\\4'}" >&9; }`;
const VARIABLES = `a='x  y'; b=; c='src/*.ts'; d=' z '\n`;

const WORD_FRAGMENTS = [
  ...String.raw`x y 1 - = , . / : # % @ ^ é 😀 \" \' \\ \$ \* \; \{ { } {x,y} {,x} {1..3} {} * ? [a-s] [!R] src/ .ts ~ ~/`.split(
    ' ',
  ),
  ...[
    '$a',
    '$b',
    '$c',
    '$d',
    '${a}',
    '"$a"',
    '"$b"',
    '"$c"',
    '"${d}"',
    '$',
    '"$"',
    '$HOME',
    '"$PWD"',
    '$(pwd)',
  ],
  ...['""', "''", "'x y'", '"x\ny"', "'\\'", '"\\x\\$\\""', "$'x\\ty'", '\\ ', '\\\n', '"*"', "'{x,y}'"],
  ...[
    '$(echo x y)',
    '"$(echo x  y)"',
    '`echo x`',
    '"$(cat <<\'A\'\n$a \\x\nA\n)"',
    '"$(cat <<A\nx $a \\$b\nA\n)"',
  ],
];
const SYNTAX_FRAGMENTS = [
  ...[
    'record x',
    'record y',
    'record',
    ' z',
    ' ',
    '\t',
    '\n',
    '\n',
    ';',
    '; ',
    ' && ',
    ' || ',
    ' | ',
    '\\\n',
    '\\',
    '#',
    ' #',
  ],
  ...[
    '"',
    "'",
    '`',
    '$(',
    '(',
    ')',
    '{ ',
    '; }',
    '! ',
    ' <<A\n',
    " <<'A'\n",
    ' <<-A\n',
    '\nA\n',
    '\n\tA\n',
    ' <<<',
    ' 2>&1',
  ],
  ...[
    'if record c; then ',
    '; fi',
    'for i in 1 2; do ',
    '; done',
    'cd src; ',
    'a=1 ',
    ' $a',
    '$(record s)',
    '`record t`',
  ],
];

/** The calls that bash makes for each script, each as its directory and arguments. */
function runInBash(scripts: string[], cwd: string, homeDirectory: string): string[][][] {
  const quoteScript = (script) => `'${script.replaceAll("'", `'\\''`)}'`;
  const input = [
    PRELUDE,
    ...scripts.map((script) => `(eval ${quoteScript(script)}) </dev/null; printf '\\3' >&9`),
  ].join('\n');
  const env = { HOME: homeDirectory, PATH: '/usr/bin:/bin', LC_ALL: 'C.UTF-8' };
  const { stdout } = spawnSync('bash', ['--norc'], { input, cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const splitRecords = (text, terminator) => text.split(terminator).slice(0, -1);
  return splitRecords(stdout.replaceAll('\x04', '\n'), '\x03').map((output) =>
    splitRecords(output, '\x02').map((call) => splitRecords(call, '\x01')),
  );
}

/** The scripts that the analysis fully resolves, with the calls that it predicts and those that bash makes. */
async function compareWithBash(scripts: string[]) {
  const { analyseParts, root, homeDirectory } = createTestProject();
  const resolved = [];
  for (const script of scripts) {
    const parts = await analyseParts(script);
    const isResolved = ({ argv, unresolved }) =>
      !argv.includes('…') &&
      (!unresolved || (argv[0] === 'record' && /^an argument may be|^it writes/.test(unresolved)));
    const isHarmless = ({ argv }) => /^(?:record|echo|cat|pwd|cd|)$/.test(argv[0] ?? '');
    if (!parts.every((part) => isResolved(part) && isHarmless(part))) continue;
    const expected = parts
      .filter(({ argv }) => argv[0] === 'record')
      .map(({ cwd = root, argv }) => [cwd, ...argv.slice(1)]);
    resolved.push({ script, expected });
  }
  const calls = runInBash(
    resolved.map(({ script }) => script),
    root,
    homeDirectory,
  );
  expect(calls).toHaveLength(resolved.length);
  return resolved.map((entry, index) => ({ ...entry, actual: calls[index] }));
}

test.skipIf(process.platform !== 'linux')(
  'resolves words to the argv that bash gives',
  { timeout: 600_000 },
  async () => {
    const words = fc.array(joinFragments(WORD_FRAGMENTS, 4), { minLength: 1, maxLength: 2 });
    const scripts = (await fc.sample(words, { seed, numRuns: RUN_COUNT })).map(
      (list) => `${VARIABLES}record ${list.join(' ')}`,
    );
    // For `**` and `.*` the analysis gives a superset, which covers zsh and older versions of bash.
    const results = await compareWithBash(scripts.filter((script) => !/\*\*|\.[*?[]|\.\$[bc]/.test(script)));
    expect(results.length).toBeGreaterThan(RUN_COUNT / 2);
    expect(
      results
        .filter(({ expected, actual }) => JSON.stringify(expected) !== JSON.stringify(actual))
        .slice(0, 8),
    ).toEqual([]);
  },
);

test.skipIf(process.platform !== 'linux')(
  'finds every call that bash makes in a script that it resolves',
  { timeout: 600_000 },
  async () => {
    const scripts = await fc.sample(joinFragments(SYNTAX_FRAGMENTS, 7), { seed, numRuns: 5 * RUN_COUNT });
    const results = await compareWithBash(scripts.map((script) => `${VARIABLES}record ${script}`));
    const isPredicted = ({ expected, actual }) =>
      actual.every((call) => expected.some((other) => other.join('\x01') === call.join('\x01')));
    expect(results.length).toBeGreaterThan(RUN_COUNT / 4);
    expect(results.filter((result) => !isPredicted(result)).slice(0, 8)).toEqual([]);
  },
);
