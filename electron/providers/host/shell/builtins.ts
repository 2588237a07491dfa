/** The builtins that change the state of the shell. */
import { accessSync, constants } from 'node:fs';
import { resolve } from 'node:path';
import { isControlVariable, isHarmlessAssignment } from './environment.ts';
import { isKnownText, UNKNOWN_TEXT } from './expand.ts';
import { ParsedArguments } from './options.ts';
import type { PartBuilder } from './part.ts';
import { checkAssignments } from './programs/index.ts';
import { formatPath } from './scope.ts';
import { mergeStates, type Outcome, type ShellState } from './state.ts';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
/** The key in `variables` of the directory that `popd` returns to. It is not a valid variable name. */
const PUSHED_DIRECTORY = 'pushed directory';
const HARMLESS_SET_ARGUMENT = /^(?:[-+][euxv]*o?|pipefail|errexit|nounset|xtrace)$/;

export function assignVariable(
  part: PartBuilder,
  state: ShellState,
  name: string,
  value: string,
): ShellState {
  if (!VARIABLE_NAME.test(name))
    part.markUnresolved('it sets a variable whose name is not a plain identifier');
  else if (isControlVariable(name) && !isHarmlessAssignment(name, value))
    part.markUnresolved(`${formatPath(name)} can change which code a program runs`);
  return { ...state, variables: new Map(state.variables).set(name, value) };
}

function canEnterDirectory(part: PartBuilder, directory: string): boolean {
  try {
    accessSync(directory, constants.X_OK);
    return part.isDirectory(directory);
  } catch {
    return false;
  }
}

/** `cd`, `pushd` and `popd`. Only the top of the directory stack is tracked, and zsh's `cd` can change it. */
function changeDirectory(part: PartBuilder, state: ShellState): Outcome {
  const [name] = part.argv;
  const args = part.args[0] === '--' ? part.args.slice(1) : part.args;
  const pushedDirectory = name === 'popd' ? state.variables.get(PUSHED_DIRECTORY) : undefined;
  const [target = name === 'cd' ? part.host.scope.homeDirectory : (pushedDirectory ?? UNKNOWN_TEXT)] = args;
  if (args.length > (name === 'popd' ? 0 : 1) || /^[-+]/.test(target) || !isKnownText(target)) {
    part.markUnresolved('the directory that it changes to is unknown');
    return { success: state, failure: state };
  }
  part.accessPaths('list', [target]);
  const directory = resolve(part.cwd, target);
  if (part.resolvePath(directory) !== part.resolvePath(target))
    part.markUnresolved('it changes directory through a symlink and `..`');
  // A POSIX shell has no `pushd` or `popd`, so they can always fail.
  const isCertain = name === 'cd' && canEnterDirectory(part, directory) && !part.host.hasMovedFiles;
  const variables = new Map(state.variables);
  if (name === 'pushd') variables.set(PUSHED_DIRECTORY, part.cwd);
  else variables.delete(PUSHED_DIRECTORY);
  return { success: { directories: [directory], variables }, failure: isCertain ? undefined : state };
}

function declareVariables(part: PartBuilder, state: ShellState): ShellState {
  const { options, operands } = new ParsedArguments(part.args);
  if (operands.length === 0) part.addRisk('secret_file', 'print the environment, with any secrets in it');
  part.rejectOption(options[0]?.name);
  let next = state;
  for (const operand of operands) {
    const [, name = '', assigned] = /^([^=]*)(?:=(.*))?$/s.exec(operand) ?? [];
    const value = assigned ?? state.variables.get(name) ?? UNKNOWN_TEXT;
    next = assignVariable(part, next, name, value);
    part.assignments.push([name, value]);
  }
  // An exported variable reaches later programs, as if it were written before each of them.
  if (!part.assignments.every(([name, value]) => isHarmlessAssignment(name, value))) part.classifyAs('build');
  return next;
}

function readVariables(part: PartBuilder, state: ShellState): ShellState {
  const parsed = new ParsedArguments(part.args, '-d -n -t');
  if (!parsed.hasOnlyOptions('-r -d -n -t')) part.markUnresolved('it has an option that is not analysed');
  return parsed.operands.reduce((next, name) => assignVariable(part, next, name, UNKNOWN_TEXT), state);
}

/** Undefined if the program of `part` is not one of these builtins. */
export function analyseBuiltin(part: PartBuilder, state: ShellState): Outcome | undefined {
  const [name = ''] = part.argv;
  if (!['cd', 'pushd', 'popd', 'export', 'read', 'set', 'exit', 'break', 'continue'].includes(name))
    return undefined;
  part.classifyAs('read', 1);
  let outcome: Outcome = { success: state, failure: state };
  if (/^(?:cd|pushd|popd)$/.test(name)) outcome = changeDirectory(part, state);
  else if (/^(?:exit|break|continue)$/.test(name) && !/^\d*$/.test(part.args.join(' ')))
    part.markUnresolved('its operand may be evaluated as code');
  else if (name === 'exit') outcome = {};
  else if (name === 'set' && part.args.length === 0)
    part.addRisk('secret_file', 'print the environment, with any secrets in it');
  else if (name === 'set' && !part.args.every((argument) => HARMLESS_SET_ARGUMENT.test(argument)))
    part.markUnresolved('it changes how the shell reads later commands');
  else if (name === 'export' || name === 'read') {
    const next = name === 'read' ? readVariables(part, state) : declareVariables(part, state);
    outcome = { success: next, failure: name === 'read' ? mergeStates(state, next) : next };
  }
  checkAssignments(part);
  return outcome;
}
