import type { Events } from '../../shared/ipc/contract.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import type { Attention } from '../workspace/workspace-events.ts';

export interface Notice {
  readonly title: string;
  readonly body: string;
  /** Where a click leads. A notice only ever opens a request. */
  readonly opens: Events['navigate'];
}

/** Arrivals within this delay are batched into one notice. */
const BATCH_DELAY_MS = 1500;
/** After a notice, the next waits this long, so that an agent in a loop cannot flood the desktop. */
const MIN_INTERVAL_MS = 60_000;
const MAX_LISTED_AGENTS = 3;
const HEADINGS = {
  action: 'A request awaits you',
  mission: 'A mission awaits your authorisation',
  pairing: 'An agent asks to pair',
};

interface Group {
  readonly first: Attention;
  readonly agents: Set<string>;
  readonly ids: Set<string>;
}

function summariseGroup({ first, agents, ids }: Group): Notice {
  const opens = { screen: first.kind === 'pairing' ? 'agents' : 'inbox', id: first.id } as const;
  const names = [...agents]
    .slice(0, MAX_LISTED_AGENTS)
    .map((name) => markHiddenCharacters(name))
    .join(', ');
  if (ids.size === 1)
    return { title: HEADINGS[first.kind], body: `${names}: ${markHiddenCharacters(first.title)}`, opens };
  const others = agents.size > MAX_LISTED_AGENTS ? ` and ${agents.size - MAX_LISTED_AGENTS} more` : '';
  return { title: `${ids.size} new requests await you`, body: `From ${names}${others}`, opens };
}

/** Batches arrivals into notices. Each notice covers every arrival since the last `clear`. */
export class NoticeBatcher {
  readonly #showNotice: (notice: Notice) => void;
  #group: Group | undefined;
  #timer: NodeJS.Timeout | undefined;
  #nextNoticeMs = 0;

  constructor(showNotice: (notice: Notice) => void) {
    this.#showNotice = showNotice;
  }

  add(arrival: Attention): void {
    const group = (this.#group ??= { first: arrival, agents: new Set(), ids: new Set() });
    group.agents.add(arrival.agent_name);
    group.ids.add(arrival.id);
    this.#timer ??= setTimeout(
      () => {
        this.#timer = undefined;
        this.#nextNoticeMs = performance.now() + MIN_INTERVAL_MS;
        this.#showNotice(summariseGroup(group));
      },
      Math.max(BATCH_DELAY_MS, this.#nextNoticeMs - performance.now()),
    );
  }

  /** Discards the pending arrivals. Called when the window gains focus. */
  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = this.#group = undefined;
    this.#nextNoticeMs = 0;
  }
}
