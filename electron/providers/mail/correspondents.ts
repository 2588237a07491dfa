import { z } from 'zod';
import type { Steps } from '../../../shared/diff/steps.ts';
import { runStepsAsync } from '../../steps-async.ts';
import type { Notes, Ports } from '../ports.ts';
import { getAddressKey } from './address.ts';
import type { KnownAddresses } from './look-alikes.ts';

const correspondenceSchema = z.object({ sent: z.number(), last_sent_at: z.string() });
type Correspondence = Readonly<z.infer<typeof correspondenceSchema>>;

/** How many of the most recent recipients a new one is compared with. */
const MAX_COMPARED_RECIPIENTS = 10_000;

/** The addresses that mail has been sent to through this workspace. */
export class Correspondents {
  readonly #notes: Notes<Correspondence>;
  #known: KnownAddresses | undefined;
  #indexing: Promise<KnownAddresses> | undefined;

  constructor({ openNotes }: Pick<Ports, 'openNotes'>) {
    this.#notes = openNotes('mail-recipient', correspondenceSchema);
  }

  get(address: string): Correspondence | undefined {
    return this.#notes.get(getAddressKey(address));
  }

  /** Indexed in time slices at the first use, and kept current from then on. */
  async getKnownAddresses(): Promise<KnownAddresses> {
    const { KnownAddresses } = await import('./look-alikes.ts');
    this.#indexing ??= runStepsAsync(this.#indexAddresses(new KnownAddresses([]))).catch((error: unknown) => {
      this.#indexing = undefined;
      throw error;
    });
    return this.#indexing;
  }

  recordSend(address: string, at: string): void {
    this.#notes.set(getAddressKey(address), { sent: (this.get(address)?.sent ?? 0) + 1, last_sent_at: at });
    this.#known?.add(address);
  }

  *#indexAddresses(known: KnownAddresses): Steps<KnownAddresses> {
    // `recordSend` adds the addresses that are used between two steps.
    this.#known = known;
    for (const [address] of this.#notes.entries(MAX_COMPARED_RECIPIENTS)) {
      known.add(address);
      yield;
    }
    return known;
  }
}
