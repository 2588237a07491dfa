import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { ActionLocation } from '../../shared/action-location.ts';
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { OrdinaryGrants } from '../../shared/agents/agent.ts';
import type { MissionRequest } from '../../shared/missions/request.ts';
import type { ProjectRemote } from '../../shared/providers/git/channels.ts';
import type { EditorProps } from '../action/editor.ts';
import type { LazyComponent } from '../ui/lazy-component.tsx';

export interface GrantsProps {
  readonly value: OrdinaryGrants;
  readonly onChange: (grants: OrdinaryGrants) => void;
}

export interface ProjectContext extends ActionLocation {
  /** Those of the project's remotes whose repository and account the agent is granted. */
  readonly remotes: readonly ProjectRemote[];
}

/** Shows a batch of one provider's actions as a whole. */
export interface BatchViews {
  /** A sentence to show before the steps. */
  getNotice(actions: readonly ActionDetail[]): string | null;
  readonly StepPreview: LazyComponent<{ readonly action: ActionDetail; readonly previous?: ActionDetail }>;
  /** Follows the last step, and shows what `StepPreview` omits. */
  readonly CombinedPreview: LazyComponent<{ readonly actions: readonly ActionDetail[] }>;
}

/** The part of a provider that runs in the window. It loads at start-up, so it imports its components lazily. */
export interface ProviderViews {
  /** Orders its card on the Connections screen. */
  readonly order: number;
  /** Its capabilities. A key is an id, or a prefix followed by `*`. An id wins over a prefix, and a longer prefix over a shorter. */
  readonly icons: Readonly<Record<string, LucideIcon>>;
  readonly Preview: LazyComponent<{ readonly action: ActionDetail }>;
  /** Without it, the input is edited as JSON. */
  readonly Editor?: LazyComponent<EditorProps>;
  /** Shown above every screen. It loads at start-up, and renders nothing unless something needs the user. */
  readonly Banner?: ComponentType;
  readonly batch?: BatchViews;
  /** The fields that edit its part of an agent's grants. */
  readonly GrantFields?: LazyComponent<GrantsProps>;
  /** Its clauses in the mission that is drafted for a session in a project. */
  listProjectClauses?(context: ProjectContext): Promise<MissionRequest['capabilities']>;
  loadConnectionCard?(): Promise<ComponentType>;
}
