import { formatPlural } from '../text/format.ts';
import type { Omissions } from '../export/parts.ts';

/** Counts the actions whose content is absent for a stated reason. */
export class OmissionCounter {
  #erasedCount = 0;
  #withheldCount = 0;
  #withheldChainCount = 0;
  #lastErasedAt = '';

  add({ erased_at, withheld }: Omissions = {}): void {
    if (withheld !== undefined) this.#withheldCount += 1;
    if (withheld === 'chain') this.#withheldChainCount += 1;
    if (erased_at === undefined) return;
    this.#erasedCount += 1;
    if (erased_at > this.#lastErasedAt) this.#lastErasedAt = erased_at;
  }

  /** One sentence for each reason that occurs. */
  describeOmissions(): string[] {
    const date = `${this.#erasedCount > 1 ? ', most recently' : ''} at ${this.#lastErasedAt}`;
    return [
      this.#erasedCount > 0 &&
        `The content of ${formatPlural(this.#erasedCount, 'action')} was erased${date}.`,
      this.#withheldCount > 0 &&
        `The content of ${formatPlural(this.#withheldCount, 'action')} was withheld because it holds a secret or a whole file.`,
      this.#withheldChainCount > 0 &&
        `For ${formatPlural(this.#withheldChainCount, 'action')} the signed records are withheld too, and only the custody events are checked.`,
    ].filter((note) => note !== false);
  }
}
