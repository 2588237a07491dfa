import { findExportedDecider } from '../export/decider.ts';
import { computeEventLink, type CustodyEvent } from '../custody/event.ts';
import { recordSchema, getActionResultCode, type ExportedAction } from '../export/format.ts';
import { digestJson } from '../protocol/digest.ts';
import type { KeyManifest } from '../protocol/objects.ts';
import { checkActionRecord } from './action-record.ts';
import { getGrantUseTime } from './authority.ts';
import type { ActionRecordSummary, CheckValue, CheckerBackend, Leaf } from './check-result.ts';
import { Keyring } from './keyring.ts';
import { getShapeProblems } from './shape.ts';

function toLeaf(event: CustodyEvent): Leaf {
  return { seq: event.seq, at: event.at, prev: event.prev, link: computeEventLink(event) };
}

function summariseActionRecord(record: ExportedAction): ActionRecordSummary {
  const { n, prev, chain } = record;
  const summary = { type: 'action', n, prev, result: getActionResultCode(record) } as const;
  if (chain?.decision?.authentication.method !== 'mission_contract') return summary;
  const { authentication, capability, decided_at } = chain.decision;
  const at = chain.receipt ? getGrantUseTime(chain.receipt) : decided_at;
  const standing = {
    mission_id: authentication.credential_id,
    contract: authentication.proof_digest,
    capability,
    at,
  };
  return { ...summary, standing };
}

export function createRecordCheck(
  keys: KeyManifest,
  withPayloads: boolean,
  { createVerifier, compile }: CheckerBackend,
): CheckValue {
  const keyring = new Keyring(keys, { logged: true, createVerifier });
  const schema = compile?.(recordSchema) ?? recordSchema;
  return (record) => {
    if (!schema.validate(record)) return { problems: getShapeProblems(schema, record) };
    if (record.type !== 'action') {
      const events =
        record.type === 'damaged' ? record.events : record.type === 'event' ? [record.event] : [];
      return { problems: [], record, digest: digestJson(record), leaves: events.map(toLeaf) };
    }
    return {
      problems: checkActionRecord(record, keyring, withPayloads),
      id: record.id,
      grantId: record.chain?.grant.grant_id,
      decider: findExportedDecider(record),
      omissions: { erased_at: record.erased_at, withheld: record.withheld },
      record: summariseActionRecord(record),
      digest: digestJson(record),
      leaves: record.events.map(toLeaf),
    };
  };
}
