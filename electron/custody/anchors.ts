import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { hex } from '@scure/base';
import { writeFile } from 'atomically';
import type { AnchorKind, AnchorsView, AnchorView } from '../../shared/ipc/workspace.ts';
import { isWithin } from '../../shared/paths.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { Notes, RecordSet } from '../providers/ports.ts';
import { openNotes } from '../store/notes.ts';
import { recordAnchoredSize } from './anchored-sizes.ts';
import { listExportExtensions } from './export-events.ts';
import { findLatestTimestamp, storeTimestamp } from '../store/timestamp-rows.ts';
import type { SignedHead, Vault } from './vault.ts';

const SIZE_DIGITS = 10;

/** The timestamp authority is first, so that its response is also written to the anchor directory. */
const KINDS = ['authority', 'folder'] as const;

/** Publishes signed checkpoints where the key holder cannot retract them. A kind is disabled until it has a target. */
export class Anchors {
  readonly #vault: Vault;
  readonly #targets: RecordSet<string>;
  readonly #lastAnchored: Notes<AnchorView['last']>;
  readonly #problems = new Map<AnchorKind, string>();
  readonly #abortController = new AbortController();

  constructor(vault: Vault) {
    this.#vault = vault;
    this.#targets = vault.openRecordSet('anchor', z.string());
    this.#lastAnchored = openNotes(
      vault.db,
      'anchors',
      z.object({ size: z.number(), at: z.string() }).nullable(),
    );
  }

  getView(): AnchorsView {
    const getAnchorView = (kind: AnchorKind): AnchorView | null => {
      const target = this.#targets.get(kind);
      if (target === undefined) return null;
      return {
        target,
        last: this.#lastAnchored.get(kind) ?? null,
        problem: this.#problems.get(kind) ?? null,
      };
    };
    return { folder: getAnchorView('folder'), authority: getAnchorView('authority') };
  }

  /** Stores the target only after a checkpoint has been sent to it successfully. */
  async enableTarget(kind: AnchorKind, input: string): Promise<void> {
    const target = kind === 'folder' ? await this.#resolveExternalDirectory(input) : parseAuthorityUrl(input);
    await this.#sendCheckpoint(kind, target, this.#createCheckpoint());
    this.#targets.put(kind, target);
  }

  disableTarget(kind: AnchorKind): void {
    this.#targets.delete(kind);
  }

  /**
   * Sends the current head to each target that lacks it. An error is reported by `getView` and does not affect other
   * targets.
   */
  async anchorHead(): Promise<void> {
    const targets = this.getView();
    if (!targets.folder && !targets.authority) return;
    const head = this.#createCheckpoint();
    for (const kind of KINDS) {
      const anchor = targets[kind];
      if (!anchor || anchor.last?.size === head.size) continue;
      await this.#sendCheckpoint(kind, anchor.target, head).catch((error) =>
        this.#problems.set(kind, getErrorMessage(error)),
      );
    }
  }

  close(): void {
    this.#abortController.abort();
  }

  #createCheckpoint(): SignedHead {
    return this.#vault.custody.createCheckpoint(listExportExtensions(this.#vault));
  }

  async #sendCheckpoint(kind: AnchorKind, target: string, head: SignedHead): Promise<void> {
    this.#abortController.signal.throwIfAborted();
    await (kind === 'folder' ? this.#writeToDirectory(target, head) : this.#sendToAuthority(target, head));
    recordAnchoredSize(this.#vault, head.size);
    this.#lastAnchored.set(kind, { size: head.size, at: formatIsoTimestamp(this.#vault.now()) });
    this.#problems.delete(kind);
  }

  async #sendToAuthority(url: string, { size, note }: SignedHead): Promise<void> {
    const { requestTimestamp } = await import('./timestamp.ts');
    const timestamp = await requestTimestamp(url, note, this.#abortController.signal);
    storeTimestamp(this.#vault.db, { size, note, authority: new URL(url).host, ...timestamp });
  }

  /** The root is in the name, so a checkpoint of one history never replaces a checkpoint of another. */
  async #writeToDirectory(directory: string, { size, root, note }: SignedHead): Promise<void> {
    const { db, signer } = this.#vault;
    const name = `${signer.workspace_id}-${String(size).padStart(SIZE_DIGITS, '0')}-${hex.encode(root.subarray(0, 4))}`;
    const timestamp = findLatestTimestamp(db);
    try {
      // A missing directory is not recreated: it may be on a drive that is not mounted.
      const path = join(await realpath(directory), name);
      await writeFile(`${path}.checkpoint`, note, { timeout: 0 });
      if (timestamp?.note === note) await writeFile(`${path}.tsr`, timestamp.response, { timeout: 0 });
    } catch (error) {
      throw new Refusal(
        'anchor_failed',
        `The checkpoint could not be written to ${directory} (${getErrorMessage(error)}).`,
      );
    }
  }

  async #resolveExternalDirectory(directory: string): Promise<string> {
    const realPath = await realpath(directory);
    if (isWithin(realPath, await realpath(this.#vault.home))) {
      throw new Refusal(
        'invalid_input',
        'Choose a folder outside the workspace, or it would be rolled back with it.',
      );
    }
    return realPath;
  }
}

function parseAuthorityUrl(input: string): string {
  const url = URL.canParse(input) ? new URL(input) : null;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw new Refusal(
      'invalid_input',
      'Give the authority’s address as http:// or https://, with no user name or password.',
    );
  }
  return url.href;
}
