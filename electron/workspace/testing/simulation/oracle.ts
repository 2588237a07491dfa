import { isOpen } from '../../../../shared/actions/action.ts';
import { serialiseCanonicalJson } from '../../../../shared/protocol/canonical.ts';
import { networkConnect } from '../../../../shared/providers/network/capabilities.ts';
import { DAY_MS, MINUTE_MS } from '../../../../shared/time.ts';
import { verifyChain } from '../../../../shared/verify/chain.ts';
import { selectActionRows } from '../../../store/action-rows.ts';
import { PayloadStore } from '../../../store/payload-store.ts';
import { MAIL_READ } from './mail-reads.ts';

export const INVARIANTS = {
  authority: 'no effect without authority',
  once: 'never two effects for one grant',
  receipt: 'no receipt without an effect',
  kept: 'nothing acknowledged is lost',
  erased: 'content is erased if and only if that was asked for',
  sound: 'no fault and no false alarm',
};

/**
 * A reference model of the operations and answers, independent of the gate's state. Authority counts from its request,
 * and its removal from the acknowledgement, so either result of a crash in between is accepted.
 */
export class Oracle {
  readonly broken: string[] = [];
  paused = false;
  credential = '';
  /** By id: `{status}`. */
  readonly agents = new Map();
  /** By id: `{parent, directory, limit, expires, authorised, contained, cancelled, credential, standing}`. */
  readonly missions = new Map();
  /** By execution id: `{at, input_hash, acknowledged}`. */
  readonly clicks = new Map();
  /** `{id, effect, capability, agent, branches, expires, isActive}`. */
  readonly rules = [];
  /** By id: `{token, agent, instance, ended}`. */
  readonly runs = new Map();
  /** The run that proposed each action, where the proposal was answered. */
  readonly runsByAction = new Map<string, string>();
  /** Rejected, withdrawn or edited. */
  readonly ended = new Set<string>();
  /** Ended actions whose erasure was asked for, and those among them for which it was acknowledged. */
  readonly erasable = new Set<string>();
  readonly erased = new Set<string>();
  /** The latest answer that an agent had about each action. */
  readonly answers = new Map();

  checkInvariant(condition: unknown, invariant: keyof typeof INVARIANTS, detail: string) {
    if (!condition) this.broken.push(`${INVARIANTS[invariant]}: ${detail}`);
  }

  getLineage(id) {
    return id ? [this.missions.get(id), ...this.getLineage(this.missions.get(id).parent)] : [];
  }

  /** Judges a call as it reaches the provider. The store is asked only who proposed it, where and when. */
  checkCall(call, payload, { workspace, remoteService, now }) {
    const { id } = call;
    const action = workspace.actions.get(id);
    const expectAllowed = (condition, reason) =>
      this.checkInvariant(condition, 'authority', `${id} ran although ${reason}`);
    this.checkInvariant(
      !remoteService.calls.some((other) => other.id === id),
      'once',
      `${id} was sent twice`,
    );
    if (!action) return expectAllowed(false, 'it is not stored');
    expectAllowed(!this.paused, 'everything was paused');
    expectAllowed(this.agents.get(action.agent_id).status === 'active', 'its agent was paused or revoked');
    expectAllowed(!this.ended.has(id), 'it was rejected, withdrawn or edited');
    expectAllowed(this.runs.get(action.run?.id)?.ended !== 'stopped', 'its run was stopped');
    expectAllowed(payload.credential === this.credential, 'the credential had changed');
    expectAllowed(now < Date.parse(action.created_at) + DAY_MS, 'it had expired');

    const lineage = this.getLineage(action.mission_id);
    for (const mission of lineage) {
      expectAllowed(
        mission.authorised && !mission.cancelled && !mission.contained && now < mission.expires,
        'its mission was not active',
      );
      expectAllowed(
        mission.credential === this.credential,
        'its mission had not been reviewed for this credential',
      );
      expectAllowed(
        payload.files.every(({ path }) => path.startsWith(mission.directory)),
        'it is out of bounds',
      );
      expectAllowed(payload.head?.startsWith('work/') ?? true, 'its pull request is out of bounds');
      mission.calls.push(call);
      expectAllowed(
        mission.calls.filter((other) => other.applied || !other.over).length <= mission.limit,
        'the write limit was used up',
      );
    }
    const ruleEffects = this.rules
      .filter((rule) => rule.isActive && now < rule.expires && rule.capability === action.capability)
      .filter(
        (rule) => [null, action.agent_id].includes(rule.agent) && rule.branches.includes(payload.branch),
      )
      .map((rule) => rule.effect);
    expectAllowed(!ruleEffects.includes('deny'), 'a rule denied it');
    const click = this.clicks.get(id);
    if (click) {
      expectAllowed(click.input_hash === call.payload_digest, 'other content was approved');
      expectAllowed(now < click.at + 5 * MINUTE_MS, 'its approval had lapsed');
    } else {
      const isStanding = lineage.every((mission) => mission.standing);
      const isAllowed = ruleEffects.includes('allow') || action.capability === MAIL_READ;
      expectAllowed(lineage.length > 0 ? isStanding : isAllowed, 'nobody approved it');
      expectAllowed(!payload.needs_click, 'it is a force push, an approving review or sign-in mail');
      expectAllowed(!ruleEffects.includes('ask'), 'a rule asked for a click');
    }
    const hasUnresolvedDuplicate = workspace.actions
      .listDecided()
      .some((other) => other.status === 'outcome_unknown' && other.fingerprint === action.fingerprint);
    expectAllowed(!hasUnresolvedDuplicate, 'the same effect has an unknown outcome');
  }

  recordAnswer(answer) {
    const { execution_id } = answer.execution;
    this.#compareWithAnswer(execution_id, answer.execution, answer.receipt);
    this.answers.set(execution_id, answer);
  }

  /** After every start. */
  checkStore(workspace) {
    this.checkInvariant(workspace.vault.custody.getHoldReason() === null, 'sound', 'custody raised an alarm');
    for (const id of this.answers.keys()) {
      const action = workspace.actions.get(id);
      this.checkInvariant(action, 'kept', `${id} is gone`);
      if (action) this.#compareWithAnswer(id, action, action.authority.receipt);
    }
    for (const [id, click] of this.clicks) {
      this.checkInvariant(
        !click.acknowledged || workspace.actions.get(id)?.authority.decision,
        'kept',
        `the approval of ${id} is gone`,
      );
    }
    for (const id of this.ended)
      this.checkInvariant(workspace.actions.get(id)?.status === 'revoked', 'kept', `${id} is open again`);
    const { db } = workspace.vault;
    for (const { seq, id, status, record } of selectActionRows(db, 'true')) {
      const isErased = JSON.parse(record).erased_at !== undefined;
      const hasPayload = new PayloadStore(db).readPayload(seq, 'payload') !== null;
      this.checkInvariant(
        isErased ? this.erasable.has(id) : !this.erased.has(id),
        'erased',
        `${id} has isErased ${isErased}`,
      );
      this.checkInvariant(
        status === 'refused' || hasPayload !== isErased,
        'erased',
        `${id} has hasPayload ${hasPayload}`,
      );
    }
  }

  /** At the end, every stored action against the provider's own record. */
  checkHistory(workspace, remoteService) {
    const actions = selectActionRows(workspace.vault.db, 'true').map((row) => JSON.parse(row.record));
    const keys = new Set();
    for (const {
      id,
      status,
      authority,
      input_hash,
      idempotency_key,
      agent_id,
      erased_at,
      capability,
    } of actions) {
      const effects = remoteService.listEffects(id);
      this.checkInvariant(effects.length <= 1, 'once', `${id} had ${effects.length} effects`);
      // A read whose reply was lost has failed, since it changed nothing.
      if (effects.length > 0 && capability !== MAIL_READ) {
        this.checkInvariant(
          ['completed', 'outcome_unknown', 'working'].includes(status),
          'kept',
          `${id} took effect, yet is ${status}`,
        );
        this.checkInvariant(
          !idempotency_key || !keys.has(agent_id + idempotency_key),
          'once',
          `the key of ${id} had two effects`,
        );
        keys.add(agent_id + idempotency_key);
      }
      if (!authority?.receipt) continue;
      this.checkInvariant(
        authority.action.capability === networkConnect.id || effects[0]?.payload_digest === input_hash,
        'receipt',
        `${id} has a receipt and no such effect`,
      );
      const runId = this.runsByAction.get(id);
      this.checkInvariant(
        !runId || authority.receipt.result.run_id === runId,
        'receipt',
        `${id} does not name its run`,
      );
      const chain = erased_at ? { ...authority, withheld: 'payload' } : workspace.gate.getChain(id);
      const { problems } = verifyChain(chain, workspace.vault.signer.getManifest());
      this.checkInvariant(
        problems.length === 0,
        'sound',
        `the chain of ${id} fails: ${problems[0]?.message}`,
      );
    }
    for (const { id } of remoteService.calls)
      this.checkInvariant(
        actions.some((action) => action.id === id),
        'kept',
        `${id} was sent and is not stored`,
      );
    return actions;
  }

  #compareWithAnswer(id, { status, input_hash }, receipt) {
    const before = this.answers.get(id);
    if (!before) return;
    const { execution } = before;
    const final = !isOpen(execution.status) && execution.status !== 'outcome_unknown';
    this.checkInvariant(execution.input_hash === input_hash, 'kept', `the digest of ${id} changed`);
    this.checkInvariant(
      !final || execution.status === status,
      'kept',
      `${id} went from ${execution.status} to ${status}`,
    );
    this.checkInvariant(
      !before.receipt || serialiseCanonicalJson(before.receipt) === serialiseCanonicalJson(receipt ?? null),
      'kept',
      `the receipt of ${id} changed`,
    );
  }
}
