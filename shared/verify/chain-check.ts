import type { Json } from '../json.ts';
import type { KeyManifest } from '../protocol/objects.ts';
import { checkSavedChain } from './chain.ts';
import type { CheckerSetup, CheckValue, CheckerBackend } from './check-result.ts';
import { Keyring } from './keyring.ts';
import { savedChainSchema } from '../export/parts.ts';
import { createProblem } from './problem.ts';
import { getShapeProblems } from './shape.ts';
import { addSuccessorKeys, checkChainSigners } from './trust.ts';

const UNSIGNED_DECISION = createProblem(
  'signatures',
  'unsigned_decision',
  '/decision/schema',
  'The decision is a mission-decision/v1, which has no signature and does not name its input, so the approval cannot be verified.',
);

function hasFirstVersionDecision(chain: Json): boolean {
  return (chain as { decision?: { schema?: Json } } | null)?.decision?.schema === 'mission-decision/v1';
}

/** A chain's own keys are used only where none are pinned, or where they succeed a pinned one. */
export function createChainCheck(
  { keys: pinned, fingerprint }: Extract<CheckerSetup, { kind: 'chains' }>,
  { createVerifier, compile }: CheckerBackend,
): CheckValue {
  const createKeyring = (keys: KeyManifest | null | undefined): Keyring | null =>
    keys ? new Keyring(keys, { createVerifier }) : null;
  const pinnedKeyring = createKeyring(pinned);
  const schema = compile?.(savedChainSchema) ?? savedChainSchema;
  return (chain) => {
    if (!schema.validate(chain)) {
      return {
        problems: hasFirstVersionDecision(chain) ? [UNSIGNED_DECISION] : getShapeProblems(schema, chain),
      };
    }
    const manifest = pinned ? addSuccessorKeys(pinned, chain) : chain.keys;
    const keyring = manifest === pinned ? pinnedKeyring : createKeyring(manifest);
    const fingerprints = [chain.decision, chain.receipt].flatMap(
      ({ signature }) => keyring?.getFingerprint(signature.key_id) ?? [],
    );
    const problems = checkSavedChain(chain, keyring);
    if (manifest && fingerprint && fingerprints.some((signer) => signer !== fingerprint))
      problems.push(...checkChainSigners(chain, manifest, fingerprints, fingerprint));
    return {
      problems,
      id: chain.action.execution_id,
      grantId: chain.grant.grant_id,
      fingerprints,
      omissions: { erased_at: chain.erased_at, withheld: chain.withheld },
    };
  };
}
