/**
 * One run of `countersign hook`: reads an event from standard input, and prints the app's answer. Loading the code
 * that parses and answers an event takes longer than the rest of the run, so it is imported only when needed.
 */
import type { JsonObject } from '../../shared/json.ts';
import type { HookProgramName } from '../../shared/setup/setup.ts';
import { MAX_HOOK_WAIT_SECONDS } from '../../shared/timeouts.ts';
import { createTransport, type ConnectOptions, type Transport } from '../transport.ts';
import { createDenialReply } from './denials.ts';
import type { HookEvent, HookProgram } from './event.ts';
import { describeFailure } from './failure.ts';
import { forwardEvent, type HookAnswer } from './forward.ts';
import { HOOK_PROGRAM_LOADERS } from './programs/index.ts';

/** The only exit code that blocks a call in every program. After any other, most run the call. */
const BLOCK_EXIT_CODE = 2;
/** Added to `--wait` to give the timeout for an app that does not respond. */
const GRACE_SECONDS = 5;
/** With no answer after this long, the hook parses the event itself, so that it can end without the app. */
const SLOW_ANSWER_MS = 500;

export interface HookOptions extends ConnectOptions {
  readonly program: HookProgramName;
  readonly wait: number;
  readonly mission?: string;
  readonly mark?: string;
}

/** Resolves once `reply` is flushed. A write error is an uncaught exception. */
async function printReply(reply: JsonObject | undefined): Promise<void> {
  if (reply)
    await new Promise<void>(
      (resolve) => void process.stdout.write(`${JSON.stringify(reply)}\n`, (error) => error || resolve()),
    );
}

export async function runHook(options: HookOptions): Promise<void> {
  let program: HookProgram | undefined;
  let hasToolRun = false;
  const blockCall = (error: unknown): never => {
    const reason = describeFailure(error, hasToolRun);
    if (!hasToolRun) void printReply(program?.createDenyReply?.(reason));
    console.error(reason);
    process.exit(BLOCK_EXIT_CODE);
  };
  const interrupted = new AbortController();
  process.on('uncaughtException', blockCall);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(name, () => {
      interrupted.abort();
      setTimeout(blockCall, 1000, 'The hook was interrupted.');
    });
  }

  const input = process.stdin.toArray().then((chunks) => Buffer.concat(chunks as Buffer[]));
  /** Also sets what `blockCall` reads. */
  async function parseInput(): Promise<{ program: HookProgram; event: HookEvent }> {
    program = await HOOK_PROGRAM_LOADERS[options.program]();
    const event = (await import('./answer-locally.ts')).readEvent(program, await input);
    hasToolRun = event.type === 'after';
    return { program, event };
  }
  /** An event that is not gated passes whatever state the app is in. */
  async function exitIfIgnored(): Promise<void> {
    if ((await parseInput()).event.type === 'ignored') process.exit();
  }

  try {
    const wait = Math.min(options.wait, MAX_HOOK_WAIT_SECONDS);
    setTimeout(blockCall, (wait + GRACE_SECONDS) * 1000, 'The hook ran out of time.').unref();
    const slowAnswerTimer = setTimeout(() => void exitIfIgnored().catch(blockCall), SLOW_ANSWER_MS);
    const answerOptions = { ...options, wait, signal: interrupted.signal };
    const bytes = await input;
    let transport: Transport;
    let answer: HookAnswer | undefined;
    try {
      transport = createTransport(options);
      answer = await forwardEvent(transport, bytes, answerOptions);
    } catch (error) {
      await exitIfIgnored();
      throw error;
    }
    clearTimeout(slowAnswerTimer);
    let reply: JsonObject | undefined;
    if (answer) {
      ({ reply, has_tool_run: hasToolRun } = answer);
    } else {
      const { answerEvent, createClient } = await import('./answer-locally.ts');
      const parsed = await parseInput();
      reply = await answerEvent(createClient(transport), parsed.program, parsed.event, answerOptions);
    }
    if (hasToolRun) reply = createDenialReply(options.program, () => readEventName(bytes));
    await printReply(reply);
    // Several milliseconds sooner than when the event loop drains.
    process.exit();
  } catch (error) {
    blockCall(error);
  }
}

function readEventName(input: Uint8Array): string {
  return (JSON.parse(new TextDecoder().decode(input)) as { hook_event_name: string }).hook_event_name;
}
