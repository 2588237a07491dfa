import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { checkProperty, joinFragments, mutateText, tryParse } from '../../shared/testing/fuzz.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { ConfigFile } from './config-file.ts';
import { findEntryValue, listOtherValues } from './format.ts';

const SERVER = {
  path: ['servers', 'countersign'],
  value: { command: 'C:\\a "b" $&', args: ['mcp'], env: { A: '1' } },
};
const HOOK = {
  path: ['hooks', 'before'],
  value: { command: 'countersign hook' },
  marker: 'countersign hook',
};

const gap = joinFragments(['', '', ' ', '\n', '\n\t', '// a, "b" }\n', '/* ], */'], 2);
const formatContainer = (members, [open, close]) =>
  fc
    .tuple(members, gap, gap, fc.boolean())
    .map(([list, first, second, hasTrailingComma]) =>
      [
        open,
        first,
        list.join(`${second},${first}`),
        hasTrailingComma && list.length > 0 ? ',' : '',
        second,
        close,
      ].join(''),
    );
const jsonScalar = fc.constantFrom('1', 'null', '"a,}"', '"// b"', '"\\""', '{}', '[]');
const jsonArray = formatContainer(fc.array(jsonScalar, { maxLength: 2 }), '[]');
const createJsonObject = (members) =>
  formatContainer(
    fc
      .tuple(fc.shuffledSubarray(Object.keys(members)), fc.record(members), gap)
      .map(([keys, values, space]) => keys.map((key) => `"${key}":${space}${values[key]}`)),
    '{}',
  );
const jsonDocument = createJsonObject({
  theme: jsonScalar,
  servers: createJsonObject({ other: jsonScalar, second: jsonArray }),
  hooks: createJsonObject({ before: jsonArray, after: jsonArray }),
});

const tomlDocument = fc
  .tuple(
    fc.subarray([
      '# [servers]\n',
      'model = "a" # b\n',
      'note = """\n[servers.countersign]\n"""\n',
      'when = 2027-01-01\n',
    ]),
    fc.constantFrom(
      '',
      'servers = {}\n',
      'servers = { other = { command = "a" } } # c\n',
      'servers = {\n  # d\n  other = 1,\n}\n',
      'servers.other.command = "a"\n',
      '[servers]\n',
      '[servers]\nother = { command = "a" }\n',
      '[servers."other"]\ncommand = \'a\'\n[servers.other.env]\nA = "1"\n',
    ),
    fc.constantFrom('', '[[profiles]]\nname = "a"', '\n[tui]\n# last'),
  )
  .map((parts) => parts.flat().join(''));

const saveVariants = (document) =>
  fc
    .tuple(fc.constantFrom('', '\ufeff'), document, fc.constantFrom('\n', '\r\n'))
    .map(([bom, text, newline]) => bom + text.replaceAll('\n', newline));

test.each([
  [
    'settings.json',
    jsonDocument,
    [SERVER, { ...SERVER, append: true }, HOOK, { ...HOOK, append: true }],
    parseJsonc,
  ],
  ['config.toml', tomlDocument, [SERVER], parseToml],
])(
  'an entry in %s changes no other value, and its removal restores every byte',
  (name, document, entries, parse) => {
    const path = join(createTemporaryHome(), name);
    const readData = () =>
      JSON.parse(JSON.stringify(parse(readFileSync(path, 'utf8').replace(/^\ufeff/, '')) ?? {}));
    const editFile = (edit) => {
      const file = new ConfigFile(path);
      const result = edit(file);
      file.saveFile();
      return result;
    };
    const valid = saveVariants(document);
    const texts = fc.oneof(
      fc.tuple(valid, fc.constant(true)),
      fc.tuple(mutateText(valid, ['//', '/*', '"servers":{},']), fc.constant(false)),
    );
    return checkProperty(
      80,
      fc.tuple(texts, fc.constantFrom(...entries)),
      async ([[text, isValid], entry]) => {
        writeFileSync(path, text);
        const addEntry = () => editFile((file) => file.addEntries([entry], (unchanged) => unchanged));
        const change = isValid ? addEntry() : await tryParse(addEntry);
        if (!change) return expect(readFileSync(path, 'utf8')).toBe(text);
        const [edited, editedData] = [readFileSync(path), readData()];
        expect(findEntryValue(editedData, entry)).toEqual(entry.value);

        editFile((file) => file.revertChange(change));
        if (!change.blank) expect(readFileSync(path, 'utf8')).toBe(text);
        const otherValues = listOtherValues(readData(), entry);
        expect(listOtherValues(editedData, entry)).toEqual(otherValues);

        // Without the inserted text, as after the program has reformatted its file.
        writeFileSync(path, edited);
        editFile((file) => file.removeEntry(entry));
        expect([findEntryValue(readData(), entry), listOtherValues(readData(), entry)]).toEqual([
          undefined,
          otherValues,
        ]);
      },
    );
  },
);
