/** Checks that an exported action's summary, chain, outcomes and custody events are consistent. */
import { ACTION_ERASED } from '../actions/storage.ts';
import type { CustodyEvent } from '../custody/event.ts';
import { opensAction, type ExportedAction } from '../export/format.ts';
import type { Json } from '../json.ts';
import { digestJson } from '../protocol/digest.ts';
import { checkParts } from './chain.ts';
import type { Keyring } from './keyring.ts';
import { isPayloadOmitted, WITHHELD_HEADLINE } from '../export/parts.ts';
import { formatFieldPath, createProblem, type Problem } from './problem.ts';

/** A field of the record, its value, and the value that it must have. */
type Expectation = readonly [path: string, found: Json | undefined, expected: Json | undefined];

function listMismatchedPaths(expectations: readonly Expectation[]): string[] {
  return expectations
    .filter(([, actual, expected]) => (actual ?? null) !== (expected ?? null))
    .map(([path]) => path);
}

function checkSummary(record: ExportedAction, withPayloads: boolean): Problem[] {
  const { chain, status } = record;
  const { action, receipt } = chain ?? {};
  const expectations: Expectation[] =
    record.withheld === 'chain'
      ? [['/chain', chain === undefined && record.outcomes.length === 0, true]]
      : [
          ['/status', status === 'refused', !chain],
          // The principal's own finding completes an action, with no receipt.
          ['/status', status === 'completed', Boolean(receipt ?? record.finding?.happened)],
        ];
  if (action) {
    expectations.push(
      ['/id', record.id, action.execution_id],
      ['/capability', record.capability, action.capability],
      ['/title', record.withheld === 'headline' ? WITHHELD_HEADLINE : record.title, action.title],
      ['/target', record.target, action.target],
      ['/chain/payload', chain?.payload !== undefined, withPayloads && !isPayloadOmitted(record)],
      [
        '/chain/rules',
        chain?.rules?.some(({ agent_id }) => agent_id && agent_id !== record.agent_id) ?? false,
        false,
      ],
    );
  }
  return listMismatchedPaths(expectations).map((path) =>
    createProblem(
      'agreement',
      'summary_mismatch',
      path,
      `${formatFieldPath(path)} does not agree with the rest of the record.`,
    ),
  );
}

function checkEvents(record: ExportedAction): Problem[] {
  const { chain, events } = record;
  const { decision, receipt } = chain ?? {};
  const filterEventsByType = (type: string): CustodyEvent[] => events.filter((event) => event.type === type);
  const opened = events[0]?.data;
  const decided = filterEventsByType('action.decided')[0]?.data;
  const inSequence = events.every(
    (event, index) =>
      event.subject === record.id &&
      opensAction(event.type) === (index === 0) &&
      event.seq > (events[index - 1]?.seq ?? -1),
  );
  const loggedOutcomes = filterEventsByType('action.outcome').map(({ data }) => data['outcome']);
  const chainExpectations: Expectation[] = [
    ['/chain/action/input_hash', chain?.action.input_hash, chain && opened?.['input_hash']],
    [
      '/chain/decision',
      decision && (receipt?.digests.decision ?? digestJson(decision)),
      decided?.['decision'],
    ],
    [
      '/chain/grant/execution_count',
      chain?.grant.execution_count ?? 0,
      filterEventsByType('action.admitted').length,
    ],
    // A lone chain may digest its grant as issued, but in an export the log must show its one use.
    ['/events', !receipt || filterEventsByType('action.admitted').length === 1, true],
    [
      '/chain/receipt',
      receipt && digestJson(receipt),
      filterEventsByType('action.completed')[0]?.data['receipt'],
    ],
    ['/outcomes', JSON.stringify(record.outcomes.map(digestJson)), JSON.stringify(loggedOutcomes)],
  ];
  return listMismatchedPaths([
    ['/events', inSequence, true],
    ['/agent_id', record.agent_id, opened?.['agent_id']],
    ['/mission_id', record.mission_id, opened?.['mission_id']],
    ['/capability', record.capability, opened?.['capability']],
    ['/status', record.status, events.findLast(({ data }) => data['status'])?.data['status']],
    ['/decided_by', record.decided_by, decided?.['decided_by']],
    ['/erased_at', record.erased_at, filterEventsByType(ACTION_ERASED)[0]?.at],
    ...(record.withheld === 'chain' ? [] : chainExpectations),
  ]).map((path) =>
    createProblem(
      'custody',
      'custody_mismatch',
      path,
      `${formatFieldPath(path)} is not what the custody log recorded.`,
    ),
  );
}

function checkOutcomes({ chain, outcomes, events }: ExportedAction, keyring: Keyring): Problem[] {
  const logged = events.filter(({ type }) => type === 'action.outcome');
  return outcomes.flatMap((outcome, index) => {
    const path = `/outcomes/${index}`;
    // An outcome may be signed long after what it observed, under a later key.
    const loggedAt = logged[index]?.at ?? outcome.observed_at;
    const at = Date.parse(loggedAt) > Date.parse(outcome.observed_at) ? loggedAt : outcome.observed_at;
    const problems = keyring.checkClaim({ value: outcome, path, at });
    if (outcome.grant_id !== chain?.grant.grant_id || outcome.receipt_id !== chain.receipt?.receipt_id) {
      problems.push(
        createProblem(
          'agreement',
          'outcome_mismatch',
          path,
          `${formatFieldPath(path)} is about another action.`,
        ),
      );
    }
    return problems;
  });
}

export function checkActionRecord(
  record: ExportedAction,
  keyring: Keyring,
  withPayloads: boolean,
): Problem[] {
  const chainProblems = record.chain ? checkParts(record.chain, keyring, record) : [];
  return [
    ...chainProblems.map((actual) => ({ ...actual, path: `/chain${actual.path}` })),
    ...checkSummary(record, withPayloads),
    ...checkEvents(record),
    ...checkOutcomes(record, keyring),
  ];
}
