import { createVerifier } from '#crypto';
import type { Checkpoint } from '../custody/checkpoint.ts';
import type { Succession } from '../custody/succession.ts';
import type { Header } from '../export/format.ts';
import { decodePublicKey, computeKeyFingerprint } from '../protocol/keys.ts';
import type { KeyManifest, ManifestKey } from '../protocol/objects.ts';
import { isSignatureValid } from '../protocol/signing.ts';
import { Refusal } from '../refusal.ts';
import type { SavedChain } from '../export/parts.ts';
import { createProblem, quoteValue, type Problem } from './problem.ts';
import { createConfirmedVerdict, createUnconfirmedVerdict, type Verdict } from './report.ts';

/** Trust anchors obtained out of band. Nothing inside a file can prove who made it. */
export interface Pins {
  readonly keys?: KeyManifest | undefined;
  readonly fingerprint?: string | undefined;
  /** A head kept from earlier. */
  readonly since?: Checkpoint | undefined;
}

const SEVERITY = { active: 0, retired: 1, revoked: 2 } as const;

/** Accepts a fingerprint in either case, with separators, and with or without `sha256:`. */
export function parseFingerprint(text: string): string {
  const digits = text.toLowerCase().replace(/sha-?256|[\s:-]/g, '');
  if (/^[0-9a-f]{64}$/.test(digits)) return `sha256:${digits}`;
  throw new Refusal('invalid_fingerprint', 'A key fingerprint is 64 hexadecimal digits. Give all of them.');
}

export function getSignerVerdict({ keys, fingerprint }: Pins): Verdict {
  if (keys) return createConfirmedVerdict('Signed under the key manifest that you trust.');
  if (fingerprint)
    return createConfirmedVerdict('Signed under the key whose fingerprint you gave, or a successor of it.');
  return createUnconfirmedVerdict(
    'The keys came with the file, so anyone could have made it. Compare the fingerprint with one that reached you another way.',
  );
}

export function createUntrustedProblem(message: string): Problem {
  return createProblem('keys', 'untrusted_signer', '/signature/key_id', message);
}

function isSameKey(one: ManifestKey, other: ManifestKey): boolean {
  return one.public_key_base64 === other.public_key_base64;
}

/** The export's manifest, with each retirement and revocation that the pinned one knows of. */
export function applyPinnedKeyStatuses(manifest: KeyManifest, pinned: KeyManifest | undefined): KeyManifest {
  const keys = manifest.keys.map((key) => {
    const known = pinned?.keys.find((other) => isSameKey(key, other));
    return known && SEVERITY[known.status] >= SEVERITY[key.status] ? { ...known, key_id: key.key_id } : key;
  });
  return { ...manifest, keys };
}

/** The public keys of `roots`, and every key that succession statements lead to from them. */
function collectTrustedKeys(
  roots: readonly ManifestKey[],
  {
    successions = [],
    workspace_id,
  }: { readonly successions?: readonly Succession[]; readonly workspace_id: string },
): Set<string> {
  const trusted = new Set(roots.map((key) => key.public_key_base64));
  // A set's iterator also visits what is added on the way.
  for (const encoded of trusted) {
    const publicKey = decodePublicKey(encoded);
    if (!publicKey) continue;
    const verify = createVerifier(publicKey);
    for (const next of successions) {
      const isNewKey = next.workspace_id === workspace_id && !trusted.has(next.public_key_base64);
      if (isNewKey && isSignatureValid(next, verify)) trusted.add(next.public_key_base64);
    }
  }
  return trusted;
}

function findKeysByFingerprint({ keys }: KeyManifest, fingerprint: string | undefined): ManifestKey[] {
  return keys.filter(
    ({ public_key_base64: key }) => decodePublicKey(key) && computeKeyFingerprint(key) === fingerprint,
  );
}

/** A key that the pinned manifest shows as replaced has had its one successor, and can name no other. */
function findActiveKeys(pinned: KeyManifest | undefined): ManifestKey[] {
  return pinned?.keys.filter((key) => key.status === 'active') ?? [];
}

/** The `pinned` manifest, with the keys in `chain.keys` that succeed its active key. */
export function addSuccessorKeys(pinned: KeyManifest, { keys, successions }: SavedChain): KeyManifest {
  if (!keys || !successions) return pinned;
  const trusted = collectTrustedKeys(findActiveKeys(pinned), {
    successions,
    workspace_id: pinned.workspace_id,
  });
  const successors = keys.keys.filter(
    (key) => trusted.has(key.public_key_base64) && !pinned.keys.some((known) => isSameKey(key, known)),
  );
  return { ...pinned, keys: [...pinned.keys, ...successors] };
}

const OTHER_KEY = createUntrustedProblem(
  'This chain was not signed by the key with your fingerprint, nor by a successor of it.',
);
const TWO_KEYS = createUntrustedProblem(
  'Only one of this chain’s signatures is by the key with your fingerprint, as when a key is rotated meanwhile. Verify it with a key manifest, or in an export.',
);

/** Whether each fingerprint in `signers` is `fingerprint`, or that of a key that succeeds it in `chain.successions`. */
export function checkChainSigners(
  chain: SavedChain,
  manifest: KeyManifest,
  signers: readonly string[],
  fingerprint: string,
): Problem[] {
  const roots = findKeysByFingerprint(manifest, fingerprint);
  const trusted = collectTrustedKeys(roots, {
    successions: chain.successions,
    workspace_id: manifest.workspace_id,
  });
  const accepted = signers.filter((signer) =>
    findKeysByFingerprint(manifest, signer).some((key) => trusted.has(key.public_key_base64)),
  );
  if (accepted.length === signers.length) return [];
  return [accepted.length > 0 ? TWO_KEYS : OTHER_KEY];
}

/** Whether the pins lead to the key that signed the header. That key vouches for the rest of the manifest. */
export function checkExportSigner(header: Header, { keys, fingerprint }: Pins): Problem[] {
  const signer = header.keys.keys.find((key) => key.key_id === header.signature.key_id);
  if (!signer) return [];
  const isReachableFrom = (roots: readonly ManifestKey[]): boolean =>
    collectTrustedKeys(roots, header).has(signer.public_key_base64);

  if (keys && keys.workspace_id !== header.workspace_id) {
    const [actual, expected] = [quoteValue(header.workspace_id), quoteValue(keys.workspace_id)];
    return [
      createUntrustedProblem(
        `This export is from the workspace ${actual}, but your key manifest is for ${expected}.`,
      ),
    ];
  }
  if (keys && !keys.keys.some((key) => isSameKey(key, signer)) && !isReachableFrom(findActiveKeys(keys))) {
    return [
      createUntrustedProblem(
        'The key that signed this export is not in your manifest, and no key of yours vouches for it.',
      ),
    ];
  }
  if (fingerprint && !isReachableFrom(findKeysByFingerprint(header.keys, fingerprint))) {
    return [
      createUntrustedProblem(
        'This export was not signed by the key with your fingerprint, nor by a successor of it.',
      ),
    ];
  }
  return [];
}
