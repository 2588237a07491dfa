/** Runs generated commands in bash, in a temporary project. None names an absolute path or a program that can delete. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getFuzzParameters, mutateText } from '../../../../shared/testing/fuzz.ts';
import { createTestProject, writeFiles } from './testing/project.ts';

const isLinux = process.platform === 'linux';
const quoteWord = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Returns what each script prints on descriptor 9. A substitution also waits for background jobs. */
function runScripts(scripts: string[], { root, homeDirectory }, PATH: string): string[] {
  const input = scripts
    .map((script) => `printf '%s\\3' "$(exec 9>&1 >/dev/null 2>&1 </dev/null; eval ${quoteWord(script)})"\n`)
    .join('');
  const options = {
    input,
    cwd: root,
    env: { HOME: homeDirectory, PATH },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: 'pipe',
  };
  return execFileSync('/bin/bash', ['--norc'], options).split('\x03').slice(0, -1);
}

const WRAPPERS = [
  '',
  '',
  '',
  'b=3 ',
  'command ',
  'env CI=1 ',
  'timeout 9 ',
  'nice -n 1 ',
  'time ',
  'exec ',
  '! ',
];
const word = fc.constantFrom(
  'x',
  '$a',
  '"$a"',
  '${b}y',
  "'$a'",
  '$(echo $a)',
  '`echo "$b"`',
  '{$a,z}',
  '"$PWD"',
  's*',
);
const { script: generatedScript } = fc.letrec((tie) => {
  const combineTwo = (format) =>
    fc.tuple(tie('script'), tie('script')).map(([first, second]) => format(first, second));
  const call = fc
    .tuple(fc.constantFrom(...WRAPPERS), word)
    .map(([wrapper, argument]) => `${wrapper}record ${argument}`);
  const stateChange = fc.oneof(
    word.map((value) => `a=${value}`),
    word.map((value) => `export b=${value}`),
    fc.constantFrom(
      'cd src',
      'cd lib',
      'cd ..',
      'pushd src',
      'popd',
      'true',
      'false',
      'break',
      'continue',
      'break 2',
      'exit',
      'a=4 :',
      'a=5 cd src',
      'command cd src',
      'time cd src',
      'read a',
    ),
  );
  return {
    script: fc.oneof(
      { maxDepth: 3, depthSize: 'max' },
      { weight: 8, arbitrary: fc.oneof(call, stateChange) },
      ...['; ', '\n', ' && ', ' || ', ' | ', ' & '].map((operator) => combineTwo((a, b) => a + operator + b)),
      combineTwo((a, b) => `( ${a} ); ${b}`),
      combineTwo((a, b) => `{ ${a}; } && ${b}`),
      combineTwo((a, b) => `if ${a}; then ${b}; else a=6; fi`),
      combineTwo((a, b) => `for a in 7 8; do ${a}; ${b}; done`),
      combineTwo((a, b) => `case $a in 1) ${a};; *) ${b};; esac`),
      combineTwo((a, b) => `: "$(${a})"; ${b}`),
      combineTwo((a, b) => `: <<A\n$(${a})\nA\n${b}`),
      combineTwo((a, b) => `sh -c ${quoteWord(a)}; ${b}`),
    ),
  };
});

test.skipIf(!isLinux)('a resolved script runs no command that the analysis did not list', async () => {
  const project = createTestProject();
  const programDirectory = join(project.homeDirectory, 'programs');
  mkdirSync(programDirectory);
  for (const name of ['sh', 'env', 'timeout', 'nice'])
    symlinkSync(`/usr/bin/${name}`, join(programDirectory, name));
  writeFileSync(join(programDirectory, 'record'), `#!/bin/sh\nIFS='|'; printf '%s\\2' "$PWD|$*" >&9`, {
    mode: 0o700,
  });

  const mutated = mutateText(generatedScript, [...Array.from('$`;&|()!'), '\\\n']).filter(
    (script) => !/[/>]/.test(script),
  );
  const resolved = [];
  for (const body of await fc.sample(fc.oneof(generatedScript, mutated), getFuzzParameters(200))) {
    const script = `a=1; b=2; ${body}\nrecord $a $b`;
    const parts = await project.analyseParts(script);
    const isResolved = ({ argv, unresolved }) =>
      !argv.includes('…') &&
      (!unresolved || (argv[0] === 'record' && /^an argument may be|^it writes/.test(unresolved)));
    if (!parts.every(isResolved)) continue;
    const calls = parts.filter(({ argv }) => argv[0] === 'record');
    resolved.push({
      script,
      listed: calls.map(({ cwd = project.root, argv }) => `${cwd}|${argv.slice(1).join('|')}`),
    });
  }
  const outputs = runScripts(
    resolved.map(({ script }) => script),
    project,
    programDirectory,
  );
  expect(outputs.filter(Boolean).length).toBeGreaterThan(getFuzzParameters(200).numRuns / 8);
  const unlisted = resolved.flatMap(({ script, listed }, index) =>
    outputs[index]
      .split('\x02')
      .filter((call) => call && !listed.includes(call))
      .map((call) => ({ script, call })),
  );
  expect(unlisted.toSorted((a, b) => a.script.length - b.script.length).slice(0, 12)).toEqual([]);
});

const SECRET = 'CANARY';
const PATHS = [
  '.env',
  '.env',
  'settings.txt',
  'config',
  '.',
  'keys',
  'README.md',
  'README.md',
  'src',
  'out',
  'list',
  '-',
  '--',
];
/** By program, the arguments that it is given besides paths and short options. */
const ARGUMENTS = {
  cat: [],
  head: ['1', '--lines', '--bytes=9'],
  sort: [
    '1',
    '--output',
    '--out=out',
    '--key',
    '--files0-from=list',
    '--random-source',
    '--temporary-directory',
  ],
  uniq: ['1', '--skip-fields', '--group'],
  cut: ['-c1-', '-f1', '--delimiter', '--output-delimiter'],
  paste: ['--delimiters'],
  diff: ['1', '--label', '--from-file=.env', '--to-file', '--exclude', '--new-file', '--unified'],
  grep: [
    'A',
    'A',
    '1',
    '-r',
    '--include',
    '--include=*.md',
    '--exclude=.env',
    '--exclude-dir=config',
    '--file',
    '--label',
    '--color',
    '--recur',
    '--regexp=A',
    'recurse',
  ],
  rg: [
    'A',
    'A',
    '1',
    '--hidden',
    '--glob',
    '*.md',
    '!.env',
    '--files',
    '--no-ignore',
    '--file',
    '--replace',
    '--type',
    'md',
    '--passthru',
  ],
  sed: [
    'p',
    '1p',
    '-n',
    '-e',
    'w out',
    'r .env',
    's,t,u,w out',
    's,t,u,',
    '1{p}',
    '--in-place',
    '--expression',
    'y,t,u,',
    '1a x',
    '1r.env',
  ],
  awk: [
    '1',
    '{print}',
    '{print > "out"}',
    '{getline < ".env"; print}',
    'BEGIN{ARGV[1]=".env"}1',
    'a=1',
    '-F',
    '-v',
  ],
  jq: ['-R', '-R', '--arg', 'a', '--args', '--rawfile', '--indent', '1', 'input'],
  xxd: ['1', '-ps', '-len', '-cols'],
  strings: ['1', '@.env', '--bytes'],
  nl: ['1', 'a'],
  base64: ['0', '--wrap'],
  file: ['--separator', '--files-from=.env'],
  wc: ['--files0-from', '--files0=.env'],
  find: [
    '-name',
    '*.md',
    '-type',
    'f',
    '-o',
    '!',
    '-fprint',
    '-print',
    '-exec cat {} +',
    '-exec cat {} +',
    '| xargs cat',
  ],
};
/** On macOS these stop reading options at the first operand, as GNU's do with `POSIXLY_CORRECT`. */
const BSD_PROGRAM = /^(?:cat|head|uniq|cut|paste|sed|nl) /;
const readCommand = fc.oneof(
  ...Object.entries(ARGUMENTS).map(([program, specific]) => {
    const path = fc.constantFrom(...PATHS);
    const option = fc
      .constantFrom(...Array.from('abcdefghilmnopqrstuvwxzABCDEFHILNORSTUX'))
      .map((letter) => `-${letter}`);
    const attached = fc
      .tuple(
        option,
        fc.oneof(
          path,
          option.map((name) => name[1]),
        ),
      )
      .map((pair) => pair.join(''));
    const argument = fc.oneof({ weight: 3, arbitrary: path }, option, attached, {
      weight: 4,
      arbitrary: fc.constantFrom('1', ...specific),
    });
    return fc
      .array(
        argument.map((text) => (/^(?:-exec|\|) /.test(text) ? text : quoteWord(text))),
        { maxLength: 5 },
      )
      .map((list) => [program, ...list].join(' '));
  }),
);

test.skipIf(!isLinux)(
  'a command that is analysed as read-only writes no file and prints no secret',
  async () => {
    const project = createTestProject();
    const secretPaths = ['.env', 'config/server.key', '../.ssh/id_ed25519'];
    writeFiles(project.root, {
      ...Object.fromEntries(secretPaths.map((path) => [path, `${SECRET}\n`])),
      list: '.env',
    });
    const commands = [];
    for (const command of new Set(await fc.sample(readCommand, getFuzzParameters(200)))) {
      const parts = await project.analyseParts(command);
      if (
        parts.every(
          ({ group, unresolved, risks, runs }) => group === 'read' && !unresolved && !risks && !runs,
        )
      )
        commands.push(command);
    }
    const resetTimes = 'find ~ -exec touch -h -d 2000-01-01 {} +';
    const scripts = commands.map(
      (command) =>
        `{ ${command}; ${BSD_PROGRAM.test(command) ? `POSIXLY_CORRECT=1 ${command};` : ''} } 2>&1 | tr -d '\\0\\3' >&9; if [ "$(find ~ -newermt 2001-01-01)" ]; then echo WRITTEN >&9; ${resetTimes}; fi`,
    );
    const outputs = runScripts([resetTimes, ...scripts], project, '/usr/bin:/bin').slice(1);
    expect(outputs.filter((output) => output.includes('text')).length).toBeGreaterThan(0);
    expect(
      commands.filter((_, index) => outputs[index].includes(SECRET) || outputs[index].includes('WRITTEN')),
    ).toEqual([]);
  },
);
