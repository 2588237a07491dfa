import { createVerifier } from '#crypto';
import type { VerifierFactory, Verify } from '../crypto/ed25519.ts';
import { decodePublicKey, computeKeyFingerprint } from '../protocol/keys.ts';
import type { KeyManifest, ManifestKey } from '../protocol/objects.ts';
import { isSignatureValid, type Signed } from '../protocol/signing.ts';
import { formatFieldPath, createProblem, quoteValue, type Problem } from './problem.ts';

/** A signed object, its JSON Pointer, and the timestamp inside its signed bytes. */
export interface SignedClaim {
  readonly value: Signed & { readonly workspace_id: string };
  readonly path: string;
  readonly at: string;
}

export interface KeyringOptions {
  /**
   * Set if the custody log covers the checked objects. A stolen key can sign any timestamp, so only then is a revoked
   * key accepted for a time before its revocation.
   */
  readonly logged?: boolean;
  readonly createVerifier?: VerifierFactory;
}

interface UsableKey {
  readonly key: ManifestKey;
  readonly verify: Verify;
  readonly fingerprint: string;
}

/** Returns the code and the message suffix if `key` was not valid at `at`, and otherwise null. */
function findKeyStatusError(key: ManifestKey, at: string, logged: boolean): [string, string] | null {
  const time = Date.parse(at);
  if (time < Date.parse(key.created_at)) return ['key_not_yet_valid', `was only made at ${key.created_at}`];
  if (key.status === 'revoked' || key.revoked_at) {
    if (!(time < Date.parse(key.revoked_at ?? ''))) return ['key_revoked', 'had been revoked'];
    // `retired_at` is ignored: revoking a key under a slow clock sets it too early.
    return logged ? null : ['key_revoked', REVOKED_SINCE];
  }
  if ((key.status === 'retired' || key.retired_at) && !(time <= Date.parse(key.retired_at ?? ''))) {
    return [
      'key_retired',
      key.retired_at ? 'had been retired' : 'is retired, and the manifest does not say since when',
    ];
  }
  return null;
}

const REVOKED_SINCE =
  'has since been revoked, and whoever holds it can write any time. Verify an export that holds this action: its custody log is signed by a later key';

/** A manifest's keys, prepared for checking many signatures. */
export class Keyring {
  readonly #workspaceId: string;
  readonly #logged: boolean;
  readonly #keys = new Map<string, UsableKey | null>();

  constructor(manifest: KeyManifest, options: KeyringOptions = {}) {
    this.#workspaceId = manifest.workspace_id;
    this.#logged = options.logged ?? false;
    for (const key of manifest.keys) {
      // An id that is listed twice could be read either way, so neither entry is used.
      const publicKey = this.#keys.has(key.key_id) ? null : decodePublicKey(key.public_key_base64);
      const verify = publicKey && (options.createVerifier ?? createVerifier)(publicKey);
      this.#keys.set(
        key.key_id,
        verify && { key, verify, fingerprint: computeKeyFingerprint(key.public_key_base64) },
      );
    }
  }

  getFingerprint(keyId: string): string | undefined {
    return this.#keys.get(keyId)?.fingerprint;
  }

  /** Checks the signature, and that its key was valid for the workspace at `at`. */
  checkClaim({ value, path, at }: SignedClaim): Problem[] {
    const { key_id } = value.signature;
    const createKeyProblem = (code: string, reason: string): Problem =>
      createProblem(
        'keys',
        code,
        `${path}/signature/key_id`,
        `${describePath(path)} names the key ${key_id}, which ${reason}.`,
      );
    const usableKey = this.#keys.get(key_id);
    if (usableKey === undefined)
      return [createKeyProblem('unknown_key', `is not in the manifest of ${quoteValue(this.#workspaceId)}`)];
    if (usableKey === null)
      return [createKeyProblem('unusable_key', 'is listed twice in the manifest, or is not an Ed25519 key')];

    const problems: Problem[] = [];
    if (!isSignatureValid(value, usableKey.verify)) {
      const message = `${describePath(path)} is not what ${key_id} signed.`;
      problems.push(createProblem('signatures', 'bad_signature', `${path}/signature/value`, message));
    }
    if (value.workspace_id !== this.#workspaceId || !key_id.startsWith(`${value.workspace_id}:`)) {
      problems.push(
        createKeyProblem('foreign_key', `does not belong to its workspace ${quoteValue(value.workspace_id)}`),
      );
    }
    const status = findKeyStatusError(usableKey.key, at, this.#logged);
    if (status) problems.push(createKeyProblem(status[0], `cannot sign for ${at}: it ${status[1]}`));
    return problems;
  }
}

function describePath(path: string): string {
  return `The ${formatFieldPath(path) || 'record'}`;
}
