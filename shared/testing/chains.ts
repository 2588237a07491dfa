/** Signed chains made without the gate, as another implementation would make them. */
import { generateSeed, derivePublicKey } from '../crypto/keygen.ts';
import { createSigner } from '../crypto/node.ts';
import type { JsonObject } from '../json.ts';
import { digestJson } from '../protocol/digest.ts';
import { generateId, generateRandomHex } from '../protocol/ids.ts';
import { encodePublicKey, deriveKeyId, generateWorkspaceId } from '../protocol/keys.ts';
import type { Chain, KeyManifest } from '../protocol/objects.ts';
import { signObject, type SigningKey } from '../protocol/signing.ts';

export interface Issuer extends SigningKey {
  readonly manifest: KeyManifest;
  readonly publicKey: Uint8Array;
}

export function getMinuteTimestamp(n: number): string {
  return new Date(Date.UTC(2027, 2, 1, 9, n)).toISOString();
}

export function createIssuer(workspace_id = generateWorkspaceId()): Issuer {
  const seed = generateSeed();
  const publicKey = derivePublicKey(seed);
  const public_key_base64 = encodePublicKey(publicKey);
  const key_id = deriveKeyId(workspace_id, public_key_base64);
  const key = {
    key_id,
    algorithm: 'ed25519',
    version: 'v1',
    public_key_base64,
    status: 'active',
    created_at: getMinuteTimestamp(-60),
  } as const;
  return { keyId: key_id, sign: createSigner(seed), publicKey, manifest: { workspace_id, keys: [key] } };
}

const MAIL = { to: ['dana@client.example'], cc: [], subject: 'Quote 118', body: 'The figure is 4,200.\n' };

/**
 * A valid chain: granted at minute 0, approved at 2, completed at 3. `changes` are merged into its parts before they
 * are digested and signed, which gives a correctly signed but inconsistent chain.
 */
export function createSignedChain(
  issuer: Issuer,
  changes: Partial<Record<keyof Chain, JsonObject>> = {},
): Chain {
  const payload = { ...MAIL, ...changes.payload };
  const capability = 'email.send.external';
  const binding = {
    workspace_id: issuer.manifest.workspace_id,
    capability,
    target: 'dana@client.example',
    input_hash: digestJson(payload),
  };
  const [execution_id, grant_id] = [generateId('exec'), generateId('grant')];
  const action = {
    schema: 'mission-action/v1',
    execution_id,
    ...binding,
    title: 'Send “Quote 118” to dana@client.example',
    ...changes.action,
  };
  const grant = {
    schema: 'mission-grant/v1',
    grant_id,
    ...binding,
    lifetime: 'single_action',
    max_executions: 1,
    execution_count: 1,
    created_at: getMinuteTimestamp(0),
    expires_at: getMinuteTimestamp(10),
    revocable: true,
    ...changes.grant,
  };
  const policy = {
    schema: 'mission-capability-policy/v1',
    capability,
    max_executions: 1,
    default_expiry_seconds: 600,
    risk_class: 'external_consequence',
    approval: 'exact_preview',
    external_side_effects: 'email_send',
    ...changes.policy,
  };
  const decision = signObject(
    {
      schema: 'mission-decision/v2',
      decision_id: generateId('decision'),
      outcome: 'approved',
      execution_id,
      grant_id,
      ...binding,
      approval: 'exact_preview',
      principal: 'principal:owner',
      nonce: generateRandomHex(16),
      decided_at: getMinuteTimestamp(2),
      expires_at: getMinuteTimestamp(7),
      source: 'desktop',
      authentication: {
        method: 'os_session',
        credential_id: 'os-user',
        verified_at: getMinuteTimestamp(2),
        proof_digest: binding.input_hash,
      },
      ...changes.decision,
    },
    issuer,
    getMinuteTimestamp(2),
  );
  const receipt = signObject(
    {
      schema: 'mission-execution-receipt/v2',
      receipt_id: generateId('receipt'),
      execution_id,
      grant_id,
      ...binding,
      status: 'completed',
      immediate_signal: 'email_sent',
      result: {
        message_id: `<${generateRandomHex(16)}@home.example>`,
        admitted_at: getMinuteTimestamp(2),
        confirmed_by: 'provider',
      },
      digests: {
        action: digestJson(action),
        grant: digestJson(grant),
        decision: digestJson(decision),
        policy: digestJson(policy),
        payload: binding.input_hash,
      },
      trace_context: {
        trace_id: generateRandomHex(16),
        enqueue_span_id: generateRandomHex(8),
        process_span_id: generateRandomHex(8),
      },
      completed_at: getMinuteTimestamp(3),
      ...changes.receipt,
    },
    issuer,
    getMinuteTimestamp(3),
  );
  return { action, grant, decision, policy, payload, receipt } as Chain;
}
