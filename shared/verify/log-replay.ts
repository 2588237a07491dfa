import { FIRST_LINK, decodeLink } from '../custody/event.ts';
import { Frontier, isSameHash, listSubtrees, type TreeHead } from '../custody/merkle.ts';
import type { RecordOfType } from '../export/format.ts';
import { compareToRange, type Scope } from '../export/request.ts';
import type { Leaf } from './check-result.ts';
import { createCompletenessProblem, createProblem, type Problem } from './problem.ts';

type Gap = RecordOfType<'gap'>;

/** A tree head that the log must be consistent with. `name` identifies it in messages. */
interface ExpectedHead extends TreeHead {
  readonly name: string;
}

const EVENTS_HIDDEN = createCompletenessProblem(
  'events_hidden',
  'The export leaves out custody events that may lie within its scope.',
);

/**
 * Rebuilds the custody log's Merkle root from an export's events and gaps. A match with the signed root proves that
 * every event is in the log and that only the gaps are omitted. It reports at most one problem, because the first one
 * invalidates all later entries.
 */
export class LogReplay {
  readonly #head: TreeHead;
  readonly #scope: Scope;
  readonly #tree = new Frontier();
  /** Entries by `seq` that arrived out of order, because an action's record holds all of its events. */
  #pendingEntries = new Map<number, Leaf | Gap>();
  readonly #expectedHeads = new Map<number, ExpectedHead[]>();
  /** Null after a gap. */
  #link: string | null = FIRST_LINK;
  #pastRange = false;
  #stopped = false;

  constructor(head: TreeHead, scope: Scope) {
    this.#head = head;
    this.#scope = scope;
  }

  /** Requires the log to have had this root at this size. */
  expectHead(expectedHead: ExpectedHead): Problem[] {
    if (expectedHead.size > this.#head.size) {
      const sizes = `${expectedHead.size} events, and this export's log has only ${this.#head.size}`;
      return [
        createCompletenessProblem(
          'log_shortened',
          `${expectedHead.name} has ${sizes}. The log was cut, or the export is older and that checkpoint does not list it. Verify a new export against it, or this one against an earlier checkpoint.`,
        ),
      ];
    }
    if (expectedHead.size > 0)
      this.#expectedHeads.set(expectedHead.size, [
        ...(this.#expectedHeads.get(expectedHead.size) ?? []),
        expectedHead,
      ]);
    return [];
  }

  /** Stops without reporting a problem. For records that are already reported as missing or unreadable. */
  stopReplay(): void {
    this.#stopped = true;
    this.#pendingEntries.clear();
  }

  addEntries(entries: readonly (Leaf | Gap)[]): Problem[] {
    if (this.#stopped) return [];
    // Once a Map is in V8's old generation, each rehash allocates there too, and garbage accumulates.
    if (this.#pendingEntries.size === 0) this.#pendingEntries = new Map();
    const firstProblem = this.#queueEntries(entries) ?? this.#drainEntries();
    if (!firstProblem) return [];
    this.stopReplay();
    return [firstProblem];
  }

  /** Returns null if the replay was stopped. */
  finishReplay(): Problem[] | null {
    if (this.#stopped) return null;
    if (this.#tree.size !== this.#head.size || this.#pendingEntries.size > 0) {
      return [
        createCompletenessProblem(
          'event_missing',
          `The events stop at ${this.#tree.size}, but the signed head has ${this.#head.size}.`,
        ),
      ];
    }
    if (!isSameHash(this.#tree.computeRoot(), this.#head.root)) {
      return [
        createProblem('custody', 'root_mismatch', '', 'The custody events do not add up to the signed head.'),
      ];
    }
    if (this.#scope.kind === 'range' && this.#link === null && !this.#pastRange) return [EVENTS_HIDDEN];
    return [...this.#expectedHeads.values()]
      .flat()
      .map(({ name }) =>
        createCompletenessProblem(
          'consistency_unproven',
          `${name} lies in a part of the log that this export leaves out. Ask for an export made with that checkpoint as "since".`,
        ),
      );
  }

  #queueEntries(entries: readonly (Leaf | Gap)[]): Problem | null {
    for (const entry of entries) {
      const seq = 'seq' in entry ? entry.seq : entry.start;
      if (seq < this.#tree.size || this.#pendingEntries.has(seq)) {
        return createCompletenessProblem('event_repeated', `Custody event ${seq} is given twice.`);
      }
      this.#pendingEntries.set(seq, entry);
    }
    return null;
  }

  #drainEntries(): Problem | null {
    for (let entry; (entry = this.#pendingEntries.get(this.#tree.size));) {
      this.#pendingEntries.delete(this.#tree.size);
      const firstProblem =
        ('seq' in entry ? this.#addLeaf(entry) : this.#addGap(entry)) ?? this.#checkExpectedHeads();
      if (firstProblem) return firstProblem;
    }
    return null;
  }

  #addLeaf(leaf: Leaf): Problem | null {
    if (this.#link !== null && leaf.prev !== this.#link) {
      const message = `Custody event ${leaf.seq} does not follow from the one before it, so one of them was changed.`;
      return createProblem('custody', 'chain_broken', '', message);
    }
    if (this.#scope.kind === 'range') {
      // A gap is outside the range if the event after it is too early, or an event before it is too late.
      const rangeComparison = compareToRange(this.#scope, leaf.at);
      if (this.#link === null && !this.#pastRange && rangeComparison >= 0) return EVENTS_HIDDEN;
      this.#pastRange = rangeComparison > 0;
    }
    this.#link = leaf.link;
    this.#tree.append(decodeLink(leaf.link));
    return null;
  }

  #addGap({ start, end, roots }: Gap): Problem | null {
    if (this.#scope.kind === 'everything') return EVENTS_HIDDEN;
    const subtrees = end <= this.#head.size ? listSubtrees(start, end) : [];
    if (subtrees.length === 0 || subtrees.length !== roots.length) {
      return createProblem(
        'custody',
        'invalid_gap',
        '/roots',
        `These roots do not cover the events from ${start} to ${end}.`,
      );
    }
    roots.forEach((root, index) => this.#tree.append(decodeLink(root), subtrees[index]?.level));
    this.#link = null;
    return null;
  }

  #checkExpectedHeads(): Problem | null {
    const reached = this.#expectedHeads.get(this.#tree.size);
    if (!reached) return null;
    this.#expectedHeads.delete(this.#tree.size);
    const root = this.#tree.computeRoot();
    const other = reached.find((expectedHead) => !isSameHash(expectedHead.root, root));
    if (!other) return null;
    return createCompletenessProblem(
      'log_rewritten',
      `${other.name} is of a different history: the first ${other.size} events have changed since.`,
    );
  }
}
