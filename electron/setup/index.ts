/** "Connect an agent": pairs a program and writes its configuration, which names a token file and holds no token. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import type { CommandLine, Machine, ProgramContext } from '../../client/programs/definition.ts';
import { PROGRAM_DEFINITIONS, SHARED_CONFIG_PROGRAMS } from '../../client/programs/index.ts';
import type { OrdinaryGrants } from '../../shared/agents/agent.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import {
  PROGRAM_NAMES,
  programSchema,
  type Program,
  type ProgramState,
  type SetupPlan,
  type SetupProblem,
  type SetupRequest,
  type TestRequestResult,
} from '../../shared/setup/setup.ts';
import type { Vault } from '../custody/vault.ts';
import type { Agents } from '../agents/registry.ts';
import { catchRefusal } from '../gate/checks.ts';
import type { RecordSet } from '../providers/ports.ts';
import { ConfigFile, readConfigData } from './config-file.ts';
import { planFileUpdates, type FileUpdate } from './file-updates.ts';
import { SETUP_RECORD_KIND } from './record-kind.ts';
import {
  getRecordedDirectory,
  hasHook,
  isCommandMissing,
  isEntryMissing,
  isOutdated,
  setupRecordSchema,
  type SetupRecord,
} from './setup-record.ts';

export interface SetupContext {
  readonly vault: Vault;
  readonly agents: Agents;
  readonly cli: CommandLine;
  readonly machine: Machine;
}

interface Plan {
  readonly updates: readonly FileUpdate[];
  readonly note: string;
  readonly hookLimits: readonly string[];
  /** The record once every update is saved. */
  readonly record: Omit<SetupRecord, 'agent_id'>;
}

export class Setup {
  readonly #context: SetupContext;
  /** Signed, since undoing one edits the files that it names. */
  readonly #records: RecordSet<SetupRecord>;

  constructor(context: SetupContext) {
    this.#context = context;
    this.#records = context.vault.openRecordSet(SETUP_RECORD_KIND, setupRecordSchema);
  }

  listPrograms(): ProgramState[] {
    return programSchema.options.map((program) => {
      const record = this.#records.get(program);
      const problem =
        record && (this.#findProblem(program, record) ?? (isEntryMissing(record) ? 'entry_missing' : null));
      return {
        program,
        agent_id: record?.agent_id ?? null,
        set_up_with: record ? null : this.#findSharingProgram(program),
        problem: problem ?? null,
        hook: record !== undefined && hasHook(record),
        files: [...new Set(record?.changes.map(({ path }) => path))],
        snippet: { mcpServers: { [this.#serverName]: this.#createCommand(program, 'mcp') } },
      };
    });
  }

  /** The programs to repair, except for `entry_missing`, which would parse a `.claude.json` of many megabytes. */
  listStalePrograms(): Program[] {
    return programSchema.options.filter((program) => {
      const record = this.#records.get(program);
      const problem = record && this.#findProblem(program, record);
      return problem && problem !== 'revoked';
    });
  }

  previewSetup(request: SetupRequest): SetupPlan {
    return this.#toPreview(request.program, this.#planSetup(request));
  }

  /** The record comes first, so that whatever a failure or a crash leaves behind can still be undone. */
  applySetup(request: SetupRequest, name: string, grants: OrdinaryGrants): void {
    const { vault, agents } = this.#context;
    const { program } = request;
    const { updates, record } = this.#planSetup(request);
    const token = vault.db.transaction(() => {
      const paired = agents.createAgent(name, grants);
      this.#records.put(program, { ...record, agent_id: paired.agent.id });
      return paired.token;
    });
    try {
      this.#writeToken(program, token);
      for (const { file } of updates) file.saveFile();
    } catch (error) {
      this.undoSetup(program);
      throw error;
    }
  }

  previewRepair(program: Program): SetupPlan {
    return this.#toPreview(program, this.#planRepair(program));
  }

  /** Rewrites our entries. The agent stays the same, unless its token is lost. */
  repairSetup(program: Program): void {
    const { updates, record } = this.#planRepair(program);
    if (!this.#hasToken(program, this.#requireRecord(program))) this.#replaceAgent(program);
    const previous = this.#requireRecord(program);
    // Until every file is saved the record covers both versions, so it reads as outdated and can be undone.
    const changes = [...previous.changes, ...record.changes];
    this.#records.put(program, { ...previous, directory: record.directory, changes });
    for (const { file } of updates) file.saveFile();
    this.#records.put(program, { ...record, agent_id: previous.agent_id });
  }

  async sendTestRequest(program: Program): Promise<TestRequestResult> {
    this.#requireRecord(program);
    const { sendTestRequest } = await import('./test-request.ts');
    return sendTestRequest(this.#createCommand(program, 'mcp'), PROGRAM_NAMES[program]);
  }

  /** The agent loses its access even when a file cannot be restored. */
  undoSetup(program: Program): void {
    const record = this.#requireRecord(program);
    if (!this.#isRevoked(record)) this.#context.agents.setStatus(record.agent_id, 'revoked');
    rmSync(this.#getTokenFile(program), { force: true });
    // A hook that is left behind denies every call, so an error in one file must not stop the others.
    const refusals = record.changes.flatMap(
      (change) =>
        catchRefusal(() => {
          const file = new ConfigFile(change.path);
          file.revertChange(change);
          file.saveFile();
        }) ?? [],
    );
    if (refusals.length > 0) throw new Refusal('config_unusable', refusals.map(getErrorMessage).join(' '));
    this.#records.delete(program);
  }

  #findProblem(program: Program, record: SetupRecord): SetupProblem | null {
    if (this.#isRevoked(record)) return 'revoked';
    if (!this.#hasToken(program, record)) return 'token_missing';
    if (isCommandMissing(record)) return 'command_missing';
    const context = this.#createContext({ program, hook: hasHook(record) });
    const { patches } = PROGRAM_DEFINITIONS[program].createConfig({
      ...context,
      programVersion: record.program_version,
    });
    return isOutdated(record, patches) ? 'outdated' : null;
  }

  #planSetup(request: SetupRequest): Plan {
    const { program } = request;
    const existing = this.#records.get(program) ? program : this.#findSharingProgram(program);
    if (existing)
      throw new Refusal('already_set_up', `${PROGRAM_NAMES[existing]} is set up already. Undo that first.`);
    return this.#createPlan(request);
  }

  #planRepair(program: Program): Plan {
    const record = this.#requireRecord(program);
    if (this.#isRevoked(record)) {
      const message = `${PROGRAM_NAMES[program]} was revoked. Remove its configuration, then set it up again.`;
      throw new Refusal('agent_revoked', message);
    }
    return this.#createPlan({ program, hook: hasHook(record) });
  }

  #createPlan(request: SetupRequest): Plan {
    const { program } = request;
    const definition = PROGRAM_DEFINITIONS[program];
    const context = this.#createContext(request);
    const programVersion = request.hook ? definition.findVersion?.(context) : undefined;
    const { patches, note, hookLimits = [] } = definition.createConfig({ ...context, programVersion });
    const previousChanges = this.#records.get(program)?.changes ?? [];
    const updates = planFileUpdates(patches, previousChanges, this.#getTokenFile(program));
    const changes = updates.flatMap(({ change }) => change ?? []);
    return {
      updates,
      note,
      hookLimits: request.hook ? hookLimits : [],
      record: {
        changes,
        hook: request.hook,
        cli: this.#context.cli,
        directory: this.#getDirectory(program),
        program_version: programVersion,
      },
    };
  }

  #toPreview(program: Program, { updates, note, hookLimits }: Plan): SetupPlan {
    const files = updates.map(({ preview }) => preview).filter(({ added, replaces }) => added || replaces);
    return { files, note, hook_limits: hookLimits, token_file: this.#getTokenFile(program) };
  }

  #createContext({ program, hook }: SetupRequest): ProgramContext {
    const { machine, vault } = this.#context;
    const { directoryVariable } = PROGRAM_DEFINITIONS[program];
    return {
      ...machine,
      env: { ...machine.env, ...(directoryVariable && { [directoryVariable]: this.#getDirectory(program) }) },
      serverName: this.#serverName,
      mcp: this.#createCommand(program, 'mcp'),
      hook: hook ? this.#createCommand(program, 'hook') : null,
      tokenFile: this.#getTokenFile(program),
      approvalMark: vault.db.cipher.computeBlindIndex('approval mark', program).toString('hex'),
      readSetting: (path, key) => (readConfigData(path) as Record<string, unknown> | null)?.[key],
    };
  }

  /** The value of the program's directory variable: the app's own, else the recorded one, else empty. */
  #getDirectory(program: Program): string {
    const { env, home } = this.#context.machine;
    const { directoryVariable } = PROGRAM_DEFINITIONS[program];
    const record = this.#records.get(program);
    if (!directoryVariable) return '';
    return env[directoryVariable] || (record ? getRecordedDirectory(program, record, home) : '');
  }

  /** A token is stored only as a hash, so a lost one needs a new agent, with the same name, grants and status. */
  #replaceAgent(program: Program): void {
    const { vault, agents } = this.#context;
    const record = this.#requireRecord(program);
    const previous = agents.get(record.agent_id);
    if (!previous) throw new Error(`The agent ${record.agent_id} of ${program} does not exist`);
    vault.db.transaction(() => {
      agents.setStatus(previous.id, 'revoked');
      const { agent, token } = agents.createAgent(previous.name, previous.grants);
      if (previous.status === 'paused') agents.setStatus(agent.id, 'paused');
      this.#records.put(program, { ...record, agent_id: agent.id });
      this.#writeToken(program, token);
    });
  }

  #findSharingProgram(program: Program): Program | null {
    const other = SHARED_CONFIG_PROGRAMS[program];
    return other && this.#records.get(other) ? other : null;
  }

  #isRevoked({ agent_id }: SetupRecord): boolean {
    return (this.#context.agents.get(agent_id)?.status ?? 'revoked') === 'revoked';
  }

  #requireRecord(program: Program): SetupRecord {
    const record = this.#records.get(program);
    if (record) return record;
    throw new Refusal('not_found', `${PROGRAM_NAMES[program]} is not set up.`);
  }

  get #serverName(): string {
    return this.#context.vault.practice ? 'countersign-practice' : 'countersign';
  }

  #createCommand(program: Program, subcommand: 'mcp' | 'hook'): CommandLine {
    const { vault, cli } = this.#context;
    const flags = ['--home', vault.home, '--token-file', this.#getTokenFile(program)];
    if (subcommand === 'hook' && program !== 'claude-code') flags.push('--program', program);
    return { command: cli.command, args: [...cli.args, subcommand, ...flags] };
  }

  #getTokenFile(program: Program): string {
    return join(this.#context.vault.home, 'tokens', `${program}.token`);
  }

  #hasToken(program: Program, { agent_id }: SetupRecord): boolean {
    const path = this.#getTokenFile(program);
    return (
      existsSync(path) && this.#context.agents.findIdByToken(readFileSync(path, 'utf8').trim()) === agent_id
    );
  }

  #writeToken(program: Program, token: string): void {
    writeFileSync(this.#getTokenFile(program), `${token}\n`, { mode: 0o600 });
  }
}
