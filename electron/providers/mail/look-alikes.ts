import { domainToUnicode } from 'node:url';
import { distance } from 'fastest-levenshtein';
import confusables from 'unhomoglyph/data.json' with { type: 'json' };
import { getAddressKey, splitAddress } from './address.ts';

const PROTOTYPES: Readonly<Record<string, string>> = confusables;
const EXTRA_PROTOTYPES: Readonly<Record<string, string>> = { w: 'vv', i: 'l' };
/** Scripts that share letter shapes. Latin beside Han or Arabic is common and not confusable. */
const SCRIPTS = ['Latin', 'Cyrillic', 'Greek', 'Armenian', 'Cherokee'].map(
  (script) => new RegExp(`\\p{Script=${script}}`, 'u'),
);
/** Shorter names differ by one letter too often by chance. */
const MIN_TYPO_LENGTH = 5;

/** Equal for texts that look the same: the skeleton of Unicode TS 39, without accents or hyphens. */
function computeSkeleton(text: string): string {
  const foldConfusables = (from: string): string =>
    Array.from(from, (character) => EXTRA_PROTOTYPES[character] ?? PROTOTYPES[character] ?? character)
      .join('')
      .toLowerCase();
  return foldConfusables(foldConfusables(text.normalize('NFD'))).replaceAll(/[\p{M}-]/gu, '');
}

/** One letter added, dropped or changed, or two swapped. */
function isTypo(name: string, known: string): boolean {
  if (Math.abs(name.length - known.length) > 1) return false;
  const edits = distance(name, known);
  const sortCharacters = (text: string): string => Array.from(text).toSorted().join('');
  return edits === 1 || (edits === 2 && sortCharacters(name) === sortCharacters(known));
}

/** Names that are merely numbered differently share a stem, and are not typos of each other. */
function removeDigits(name: string): string {
  return name.replaceAll(/\d/g, '');
}

/** A typo leaves the prefix or the suffix unchanged, so only names that share one are compared. */
function getAffixes(stem: string): string[] {
  return [`${stem.slice(0, 2)}…`, `…${stem.slice(-2)}`];
}

/** An index of names by visual similarity. Each name maps to the domain or address that contains it. */
class NameIndex {
  readonly #bySkeleton = new Map<string, string>();
  readonly #byStem = new Map<string, Map<string, string>>();
  readonly #stemsByAffix = new Map<string, Set<string>>();

  add(name: string, owner: string): void {
    this.#bySkeleton.set(computeSkeleton(name), owner);
    if (name.length < MIN_TYPO_LENGTH) return;
    const stem = removeDigits(name);
    this.#byStem.set(stem, (this.#byStem.get(stem) ?? new Map<string, string>()).set(name, owner));
    for (const affix of getAffixes(stem))
      this.#stemsByAffix.set(affix, (this.#stemsByAffix.get(affix) ?? new Set<string>()).add(stem));
  }

  findSimilar(name: string): string | undefined {
    const skeletonMatch = this.#bySkeleton.get(computeSkeleton(name));
    if (skeletonMatch) return skeletonMatch;
    const nameStem = removeDigits(name);
    return getAffixes(nameStem)
      .flatMap((affix) => [...(this.#stemsByAffix.get(affix) ?? [])])
      .filter((stem) => stem !== nameStem && distance(stem, nameStem) <= 2)
      .flatMap((stem) => [...(this.#byStem.get(stem) ?? [])])
      .find(([known]) => isTypo(name, known))?.[1];
  }
}

/** The same name under another top-level domain counts as a look-alike. */
function removeTopLevelDomain(domain: string): string {
  return domainToUnicode(domain).replace(/\.[^.]+$/, '') || domain;
}

/** Addresses that a new one could be mistaken for. */
export class KnownAddresses {
  readonly #domains = new NameIndex();
  readonly #locals = new Map<string, NameIndex>();

  constructor(addresses: readonly string[]) {
    for (const address of addresses) this.add(address);
  }

  add(address: string): void {
    const { local, domain } = splitAddress(getAddressKey(address));
    if (!this.#locals.has(domain)) {
      this.#locals.set(domain, new NameIndex());
      this.#domains.add(removeTopLevelDomain(domain), domain);
    }
    this.#locals.get(domain)?.add(local, address);
  }

  hasDomain(domain: string): boolean {
    return this.#locals.has(domain);
  }

  /** Returns the similar known address if the domain of `address` is known, otherwise the similar known domain. */
  findLookAlike(address: string): string | undefined {
    const { local, domain } = splitAddress(getAddressKey(address));
    if (this.hasDomain(domain)) return this.#locals.get(domain)?.findSimilar(local);
    // bank.example.pay.test is not bank.example.
    const prefixes = Array.from(domain.matchAll(/\./g), ({ index }) => domain.slice(0, index));
    return (
      prefixes.find((prefix) => this.hasDomain(prefix)) ??
      this.#domains.findSimilar(removeTopLevelDomain(domain))
    );
  }
}

export function mixesScripts(address: string): boolean {
  return address.split(/[@.]/).some((part) => SCRIPTS.filter((script) => script.test(part)).length > 1);
}
