import { randomBytes, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import type { PolicySetting } from '../../shared/actions/policy-setting.ts';
import type { StepUpProof } from '../../shared/ipc/actions.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Vault } from '../custody/vault.ts';
import { derivePassphraseKey, SALT_BYTES } from '../keys/cipher.ts';
import type { Connection } from '../providers/ports.ts';
import type { Provider } from '../providers/provider.ts';
import { isStepUp, OS_SESSION, type AuthenticationProof } from './authentication.ts';
import type { Policies } from './policies.ts';

/** Rejects unless the user confirms. Null on a computer without Touch ID. */
type TouchIdPrompt = ((reason: string) => Promise<unknown>) | null;

/** Verifies step-up proofs. The passphrase's hash is stored as a credential, so the files do not allow offline guessing. */
export class StepUp {
  readonly #stored: Connection<{ salt: string; hash: string }>;
  readonly #policies: Policies;
  readonly #listProviders: () => readonly Provider[];

  constructor(vault: Vault, policies: Policies, listProviders: () => readonly Provider[]) {
    this.#stored = vault.openConnection('step-up', z.object({ salt: z.string(), hash: z.string() }));
    this.#policies = policies;
    this.#listProviders = listProviders;
  }

  hasPassphrase(): boolean {
    return this.#stored.get() !== undefined;
  }

  /** Returns `OS_SESSION` if `proof` is absent, and throws if it is wrong. */
  async verifyProof(
    proof: StepUpProof | undefined,
    reason: string,
    promptTouchId: TouchIdPrompt,
  ): Promise<AuthenticationProof> {
    if (!proof) return OS_SESSION;
    if ('passphrase' in proof) {
      return { method: 'passphrase', credential_id: await this.verifyPassphrase(proof.passphrase) };
    }
    const [touchIdResult] = await Promise.allSettled([promptTouchId?.(reason)]);
    if (!promptTouchId || touchIdResult.status === 'rejected') {
      throw new Refusal(
        'touch_id_failed',
        'Touch ID did not confirm that it is you. Try again, or use the passphrase.',
      );
    }
    return { method: 'touch_id', credential_id: 'os-user' };
  }

  /** Refuses a `setting` that requires step-up while no method can provide it. */
  checkAvailable(setting: PolicySetting, promptTouchId: TouchIdPrompt): void {
    if (setting.step_up && !this.hasPassphrase() && !promptTouchId) {
      throw new Refusal('step_up_not_set', 'Set an approval passphrase first.');
    }
  }

  /** A backup exports the keys and a restore reverts the policies, so both need step-up if any class does. */
  checkWorkspaceAccess(authentication: AuthenticationProof, operation: string): void {
    const isRequired = this.#listProviders().some(
      ({ capability }) => this.#policies.getSetting(capability.id).step_up,
    );
    if (isRequired && !isStepUp(authentication)) {
      throw new Refusal('step_up_required', `Confirm that it is you to ${operation}.`);
    }
  }

  async setPassphrase(
    passphrase: string,
    current: string | undefined,
    promptTouchId: TouchIdPrompt,
  ): Promise<void> {
    if (this.hasPassphrase()) await this.verifyPassphrase(current ?? '');
    // Otherwise a first passphrase would bypass Touch ID for the classes that it already protects.
    else if (promptTouchId) await this.verifyProof({ touch_id: true }, 'set a passphrase', promptTouchId);
    const salt = randomBytes(SALT_BYTES);
    const hash = await derivePassphraseKey(passphrase, salt);
    this.#stored.save('principal', { salt: salt.toString('base64'), hash: hash.toString('base64') });
  }

  /** Returns the id of the credential that matched. */
  async verifyPassphrase(passphrase: string): Promise<string> {
    const stored = this.#stored.get();
    if (!stored) throw new Refusal('step_up_not_set', 'Set an approval passphrase in Settings first.');
    const { salt, hash } = stored.secret;
    if (
      !timingSafeEqual(
        await derivePassphraseKey(passphrase, Buffer.from(salt, 'base64')),
        Buffer.from(hash, 'base64'),
      )
    ) {
      throw new Refusal('wrong_passphrase', 'That is not the approval passphrase.');
    }
    return stored.credential_id;
  }
}
