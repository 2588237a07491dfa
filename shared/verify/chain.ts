import type { KeyManifest } from '../protocol/objects.ts';
import { checkAgreement, checkDigests } from './agreement.ts';
import { checkAuthority, checkTimes } from './authority.ts';
import { Keyring, type KeyringOptions } from './keyring.ts';
import {
  isPayloadOmitted,
  savedChainSchema,
  WITHHELD_HEADLINE,
  type Omissions,
  type Parts,
  type SavedChain,
} from '../export/parts.ts';
import {
  CHAIN_CHECKS,
  preventsSignatureCheck,
  createProblem,
  type ChainCheck,
  type Problem,
} from './problem.ts';
import { checkRules } from './rules.ts';
import { getShapeProblems } from './shape.ts';

export interface ChainStep {
  readonly check: ChainCheck;
  /** What passing means, in plain words. */
  readonly label: string;
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly problems: readonly Problem[];
}

export interface ChainResult {
  readonly ok: boolean;
  readonly steps: readonly ChainStep[];
  readonly problems: readonly Problem[];
}

const LABELS: Record<ChainCheck, string> = {
  shape: 'Each part has the form that the profile sets',
  digests: 'The receipt’s digests match the action, grant, decision, policy and payload',
  agreement: 'All parts name the same workspace, action, target and content',
  authority: 'It was approved, and its grant was not revoked or used twice',
  times: 'Approval came first, and nothing had expired',
  signatures: 'The signatures on the decision and the receipt are sound',
  keys: 'The keys were this workspace’s, and in force at the time',
};

const NO_KEYS = createProblem(
  'keys',
  'no_keys',
  '',
  'There is no key to check the signatures with. Give the workspace’s key manifest.',
);

function checkSignatures({ decision, receipt }: Parts, keyring: Keyring | null): Problem[] {
  if (!keyring) return [NO_KEYS];
  return [
    ...(decision ? keyring.checkClaim({ value: decision, path: '/decision', at: decision.decided_at }) : []),
    ...(receipt ? keyring.checkClaim({ value: receipt, path: '/receipt', at: receipt.completed_at }) : []),
  ];
}

function checkEffect({ grant, decision, policy, receipt }: Parts): Problem[] {
  if (!receipt) return [];
  if (!decision)
    return [createProblem('authority', 'not_approved', '/decision', 'There is a receipt, but no decision.')];
  const executed = { grant, decision, policy, receipt };
  return [...checkAuthority(executed), ...checkTimes(executed)];
}

/** Runs every check except `shape` on the parts that are present. */
export function checkParts(parts: Parts, keyring: Keyring | null, { withheld }: Omissions = {}): Problem[] {
  // Without its title the action has no digest. Its other fields must still agree with the signed parts.
  const { title, item_id } = parts.action;
  const lacksHeadline = withheld === 'headline' && title === WITHHELD_HEADLINE && item_id === undefined;
  return [
    ...checkDigests(parts).filter(({ path }) => !lacksHeadline || path !== '/receipt/digests/action'),
    ...checkAgreement(parts),
    ...checkEffect(parts),
    ...checkRules(parts),
    ...checkSignatures(parts, keyring),
  ];
}

const PAYLOAD_MISSING = createProblem(
  'shape',
  'invalid_shape',
  '',
  'At the top level: the field payload is missing.',
);

/** A saved chain lacks its payload only if it says why. */
export function checkSavedChain(chain: SavedChain, keyring: Keyring | null): Problem[] {
  if (chain.payload === undefined && !isPayloadOmitted(chain)) return [PAYLOAD_MISSING];
  return checkParts(chain, keyring, chain);
}

/** Verifies one chain against a manifest that the caller trusts, and gives the result step by step. */
export function verifyChain(
  chain: unknown,
  manifest: KeyManifest,
  options: KeyringOptions = {},
): ChainResult {
  const isWellFormed = savedChainSchema.validate(chain);
  const problems = isWellFormed
    ? checkSavedChain(chain, new Keyring(manifest, options))
    : getShapeProblems(savedChainSchema, chain);
  const steps = CHAIN_CHECKS.map((check): ChainStep => {
    const stepProblems = problems.filter((candidate) => candidate.check === check);
    const skipped =
      !isWellFormed ||
      problems.includes(PAYLOAD_MISSING) ||
      (check === 'signatures' && problems.some(preventsSignatureCheck));
    const status = stepProblems.length > 0 ? 'failed' : skipped ? 'skipped' : 'passed';
    return { check, label: LABELS[check], status, problems: stepProblems };
  });
  return { ok: problems.length === 0, steps, problems };
}
