import { createSigner, createVerifier } from '#crypto';
import { base64 } from '@scure/base';
import type { Verify } from '../../shared/crypto/ed25519.ts';
import { generateSeed, derivePublicKey } from '../../shared/crypto/keygen.ts';
import { signCheckpoint } from '../../shared/custody/checkpoint.ts';
import type { TreeHead } from '../../shared/custody/merkle.ts';
import { type Succession, signSuccession } from '../../shared/custody/succession.ts';
import type { JsonObject } from '../../shared/json.ts';
import { decodePublicKey, encodePublicKey } from '../../shared/protocol/keys.ts';
import type { KeyManifest, ManifestKey, Signature } from '../../shared/protocol/objects.ts';
import { isSignatureValid, type Signed, type SigningKey, signObject } from '../../shared/protocol/signing.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { Signer } from './signer.ts';
import {
  getActiveKey,
  type Identity,
  type KeyChange,
  listIdentityKeys,
  createManifestKey,
  type UnsignedIdentity,
  writeIdentity,
} from './identity.ts';
import type { Keychain } from './keychain.ts';
import { type Secrets, writeKeyChange, writeSecrets } from './secrets.ts';

export interface KeyringEnvironment {
  readonly home: string;
  readonly keychain: Keychain;
  readonly now: () => number;
}

/** Records a key change. It must call `apply` last, and keep nothing if that throws. */
export type RecordChange = (change: KeyChange, apply: () => void) => void;

interface KeyringState {
  readonly identity: Identity;
  readonly seed: string;
  readonly since: string;
  readonly active: SigningKey & { readonly publicKey: Uint8Array };
  /** By key id, for the keys that are not revoked. */
  readonly verifiers: ReadonlyMap<string, Verify>;
}

function decodeRawKey(key: ManifestKey): Uint8Array {
  return decodePublicKey(key.public_key_base64) ?? new Uint8Array(32);
}

export function isSignedByKey(value: Signed, key: ManifestKey): boolean {
  return isSignatureValid(value, createVerifier(decodeRawKey(key)));
}

export function derivePublicKeyBase64(seed: string): string {
  return encodePublicKey(derivePublicKey(base64.decode(seed)));
}

function createKeyringState(unsigned: UnsignedIdentity, seed: string, at: string): KeyringState {
  const key = getActiveKey(unsigned);
  const active = { keyId: key.key_id, publicKey: decodeRawKey(key), sign: createSigner(base64.decode(seed)) };
  const trusted = listIdentityKeys(unsigned).filter(({ status }) => status !== 'revoked');
  const verifiers = new Map(trusted.map((each) => [each.key_id, createVerifier(decodeRawKey(each))]));
  return { identity: signObject(unsigned, active, at), seed, since: key.created_at, active, verifiers };
}

/** An unlocked workspace's keys. They stay in memory, so receipts can still be signed if the keychain locks later. */
export class Keyring implements Signer {
  readonly workspace_id: string;
  readonly dataKey: Uint8Array;
  readonly #environment: KeyringEnvironment;
  #state: KeyringState;
  #changesStored: number;
  #changing = false;

  /** `secrets` is as the keychain has it, and `seed` is the active key's. */
  constructor(environment: KeyringEnvironment, identity: UnsignedIdentity, secrets: Secrets, seed: string) {
    this.workspace_id = identity.workspace_id;
    this.dataKey = base64.decode(secrets.data_key);
    this.#environment = environment;
    this.#changesStored = secrets.key_changes;
    this.#state = createKeyringState(identity, seed, this.#getClockTime());
  }

  get identity(): Identity {
    return this.#state.identity;
  }

  get since(): string {
    return this.#state.since;
  }

  getSigningTime(): string {
    const now = this.#getClockTime();
    return now > this.since ? now : this.since;
  }

  sign<T extends JsonObject>(unsigned: T): T & { signature: Signature } {
    return signObject(unsigned, this.#state.active, this.#getClockTime());
  }

  hasValidSignature(value: Signed): boolean {
    const verify = this.#state.verifiers.get(value.signature.key_id);
    return verify !== undefined && isSignatureValid(value, verify);
  }

  signCheckpoint(head: TreeHead, extensions?: readonly string[]): string {
    return signCheckpoint(this.workspace_id, head, this.#state.active, extensions);
  }

  getManifest(): KeyManifest {
    const updatedAt = this.identity.key_changes.at(-1)?.signature.signed_at ?? this.identity.created_at;
    return { workspace_id: this.workspace_id, updated_at: updatedAt, keys: listIdentityKeys(this.identity) };
  }

  listSuccessions(): Succession[] {
    return this.identity.key_changes.filter((change) => change.schema === 'countersign-key-succession/v1');
  }

  getSecrets(): Secrets {
    const { identity, seed } = this.#state;
    return { data_key: base64.encode(this.dataKey), seeds: [seed], key_changes: identity.key_changes.length };
  }

  /** Brings the keychain up to date, and drops any retired private key from it. */
  async storeSecrets(nextSeeds: readonly string[] = []): Promise<void> {
    const { keychain } = this.#environment;
    const secrets = this.getSecrets();
    for (const [index, change] of this.identity.key_changes.entries()) {
      if (index >= this.#changesStored) await writeKeyChange(keychain, this.workspace_id, index, change);
    }
    await writeSecrets(keychain, this.workspace_id, { ...secrets, seeds: [...secrets.seeds, ...nextSeeds] });
    this.#changesStored = secrets.key_changes;
  }

  /** `getLatestTime` gives the time of the latest-dated event. The new key is dated by the clock all the same. */
  rotateKey(recordChange: RecordChange, getLatestTime: () => string): Promise<void> {
    const seed = base64.encode(generateSeed());
    return this.#applyKeyChange(recordChange, seed, () => {
      const latestTime = getLatestTime();
      const next = createManifestKey(this.workspace_id, derivePublicKeyBase64(seed), this.#getClockTime());
      return signSuccession(
        this.workspace_id,
        next,
        this.#state.active,
        latestTime > this.since ? latestTime : this.since,
      );
    });
  }

  /**
   * The active key is rotated before it is revoked. `getRevocationTime` must be later than all of the key's signatures.
   */
  async revokeKey(keyId: string, recordChange: RecordChange, getRevocationTime: () => string): Promise<void> {
    if (!this.#state.verifiers.has(keyId)) {
      throw new Refusal('unknown_key', 'That key is already revoked, or is not one of this workspace’s.');
    }
    if (keyId === this.#state.active.keyId) await this.rotateKey(recordChange, () => this.#getClockTime());
    await this.#applyKeyChange(recordChange, null, () =>
      this.sign({
        schema: 'countersign-key-revocation/v1',
        key_id: keyId,
        revoked_at: getRevocationTime(),
      } as const),
    );
  }

  /** The change is dated and made in one synchronous step, so nothing is signed by a key after it retired. */
  async #applyKeyChange(
    recordChange: RecordChange,
    nextSeed: string | null,
    createChange: () => KeyChange,
  ): Promise<void> {
    if (this.#changing) throw new Refusal('busy', 'Another change of keys is under way. Wait for it to end.');
    this.#changing = true;
    try {
      await this.storeSecrets(nextSeed === null ? [] : [nextSeed]);
      const change = createChange();
      const identity = { ...this.identity, key_changes: [...this.identity.key_changes, change] };
      const state = createKeyringState(identity, nextSeed ?? this.#state.seed, this.#getClockTime());
      recordChange(change, () => {
        writeIdentity(this.#environment.home, state.identity);
        this.#state = state;
      });
      await this.storeSecrets().catch(() => {
        throw new Refusal(
          'keychain_unavailable',
          'The change was made, but the keychain then stopped answering. Unlock it and restart Countersign to finish.',
        );
      });
    } finally {
      this.#changing = false;
    }
  }

  #getClockTime(): string {
    return formatIsoTimestamp(this.#environment.now());
  }
}
