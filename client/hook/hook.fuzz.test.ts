import { structuredPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkProperty, mutateJson, mutateText, tryParse } from '../../shared/testing/fuzz.ts';
import { createProposal } from './operation.ts';
import { applyChunks, splitPatch } from './patch.ts';
import { HOOK_PROGRAM_LOADERS } from './programs/index.ts';
import { readEvent } from './read-event.ts';

const cwd = '/countersign-absent/shop';
const COMMAND = 'make test';
const PATCH = '*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch';
const PATCH_FRAGMENTS = [
  '@@',
  '@@ ',
  '+',
  '\n+',
  '\n-',
  '\n ',
  '*** End of File\n',
  '*** Move to: b\n',
  '*** Delete File: c\n',
];

/** A file of distinct lines, its edited version, and the chunks that the `diff` library finds between them. */
const editedFile = fc
  .array(
    fc.tuple(
      fc.constantFrom('', ' ', '\t', '+', '-', '@@ ', '*** ', '$& ', 'é\u2028'),
      fc.constantFrom('keep', 'keep', 'keep', 'keep', 'remove', 'add'),
    ),
    { maxLength: 30, size: 'max' },
  )
  .map((lines) => {
    const joinLines = (omitted) =>
      `first\n${lines.map(([prefix, change], index) => (change === omitted ? '' : `${prefix}line ${index}\n`)).join('')}`;
    const [before, after] = [joinLines('add'), joinLines('remove')];
    const { hunks } = structuredPatch('', '', before, after, '', '', { context: 1 });
    return { before, after, chunks: hunks.flatMap((hunk) => ['@@', ...hunk.lines]).join('\n') };
  });

const formatPatch = (chunks) => `*** Begin Patch\n*** Update File: a.txt\n${chunks}\n*** End Patch\n`;

test('a patch made from a diff turns the old file into the new, with either line ending', () =>
  checkProperty(300, fc.tuple(editedFile, fc.constantFrom('\n', '\r\n')), ([file, newline]) => {
    const convertNewlines = (text) => text.replaceAll('\n', newline);
    const [{ input }, ...others] = splitPatch(convertNewlines(formatPatch(file.chunks)), cwd);
    expect(others).toEqual([]);
    expect(applyChunks(convertNewlines(file.before), input.chunks, 'a.txt')).toBe(
      convertNewlines(file.after),
    );
  }));

test('a mutated patch is refused, or changes only the lines that it marks', () => {
  const mutated = editedFile.chain(({ before, chunks }) =>
    fc.tuple(fc.constant(before), mutateText(fc.constant(chunks), PATCH_FRAGMENTS)),
  );
  return checkProperty(500, mutated, async ([before, chunks]) => {
    const input = splitPatch(formatPatch(chunks), cwd)?.[0].input;
    const after = input && (await tryParse(() => applyChunks(before, input.chunks, 'a.txt')));
    if (after === undefined) return;
    const listLines = (text) => text.split('\n').slice(0, -1);
    const listMarked = (mark) =>
      input.chunks.split('\n').flatMap((line) => (line.startsWith(mark) ? line.slice(1) : []));
    const sortTrimmed = (lines) => lines.map((line) => line.trim()).toSorted();
    expect(sortTrimmed([...listLines(after), ...listMarked('-')])).toEqual(
      sortTrimmed([...listLines(before), ...listMarked('+')]),
    );
  });
});

test('a patch whose search would be quadratic is refused', () => {
  const chunks = `${' a\n'.repeat(10_000)}-b`;
  expect(() => applyChunks('a\n'.repeat(100_000), chunks, 'a.txt')).toThrow(
    expect.objectContaining({ code: 'too_large' }),
  );
});

const shellInput = { command: COMMAND, description: 'Run the tests' };
const createEvents = ([before, after], calls, result) =>
  calls.flatMap(([tool_name, tool_input]) => {
    const call = { session_id: 's', tool_use_id: 'u', cwd, tool_name, tool_input };
    return [
      { ...call, hook_event_name: before },
      { ...call, hook_event_name: after, ...result },
    ];
  });
/** The first event of each program comes before it runs `COMMAND`. */
const EVENTS = {
  'claude-code': createEvents(
    ['PreToolUse', 'PostToolUse'],
    [
      ['Bash', shellInput],
      ['MultiEdit', { file_path: 'a', edits: [{ old_string: '', new_string: 'b' }] }],
      ['NotebookEdit', { notebook_path: 'a.ipynb', cell_id: 'cell-0', new_source: '' }],
    ],
    { tool_response: { interrupted: false } },
  ),
  codex: createEvents(
    ['PreToolUse', 'PostToolUse'],
    [
      ['Bash', shellInput],
      ['apply_patch', { command: PATCH }],
    ],
    { tool_response: 'Exit code: 0' },
  ),
  cursor: createEvents(
    ['preToolUse', 'postToolUse'],
    [
      ['Shell', { ...shellInput, working_directory: 'src' }],
      ['Write', { path: 'a', contents: 'b' }],
    ],
    { tool_output: '{"exitCode":1}' },
  ),
  'gemini-cli': createEvents(
    ['BeforeTool', 'AfterTool'],
    [
      ['run_shell_command', { ...shellInput, dir_path: 'src' }],
      ['web_fetch', { url: 'https://a.example', prompt: 'Read https://b.example' }],
    ],
    { tool_response: { llmContent: 'Output', error: { message: 'Failed' } } },
  ),
  'copilot-cli': [
    { sessionId: 's', cwd, toolName: 'bash', toolArgs: shellInput },
    { sessionId: 's', cwd, toolName: 'apply_patch', toolArgs: PATCH },
    { cwd, toolName: 'bash', toolArgs: '{"command":"ls"}', toolResult: { resultType: 'success' } },
  ],
  opencode: [
    { event: 'tool.execute.before', sessionID: 's', cwd, tool: 'bash', args: shellInput },
    { event: 'tool.execute.before', sessionID: 's', cwd, tool: 'apply_patch', args: { patchText: PATCH } },
    { event: 'tool.execute.after', sessionID: 's', cwd, tool: 'bash', args: shellInput, exit: 1 },
  ],
};

test.each(Object.keys(HOOK_PROGRAM_LOADERS))(
  'a mutated event of %s is refused with a code, or proposes the command that it holds',
  async (name) => {
    const program = await HOOK_PROGRAM_LOADERS[name]();
    const listProposals = (text) => {
      const event = readEvent(program, Buffer.from(text));
      // The file system rejects a path with a NUL, and the hook then blocks the call.
      return event.type === 'before' && !text.includes('\\u0000') ? event.operations.map(createProposal) : [];
    };
    const samples = EVENTS[name].map((event) => JSON.stringify(event));
    expect(listProposals(samples[0])).toMatchObject([{ input: { command: COMMAND } }]);
    const texts = fc.oneof(
      fc.oneof(...EVENTS[name].map(mutateJson)).map((event) => JSON.stringify(event)),
      mutateText(fc.constantFrom(...samples), ['\\ud83d', '\\u0000', '"command":"ls",']),
    );
    await checkProperty(300, texts, async (text) => {
      for (const { capability, input } of (await tryParse(() => listProposals(text))) ?? []) {
        if (capability !== 'host.command.run') continue;
        const { tool_input, toolArgs, args } = JSON.parse(text.replace(/^\ufeff/, ''));
        const written =
          tool_input ?? args ?? (typeof toolArgs === 'string' ? JSON.parse(toolArgs) : toolArgs);
        expect(input.command).toBe(written.command);
      }
    });
  },
);
