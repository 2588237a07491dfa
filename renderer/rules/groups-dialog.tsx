import { useState, type ReactNode } from 'react';
import { createGroupRules, OFFERED_GROUPS } from '../../shared/providers/host/offer.ts';
import { DraftDialog } from './draft-dialog.tsx';
import { GroupCheckboxes } from './group-checkboxes.tsx';
import type { RuleScope } from './rule-form.ts';
import { ScopeFields } from './scope-fields.tsx';

interface Props {
  readonly project: string | null;
  readonly onClose: () => void;
}

/** Allows the groups of routine work, alone or together. */
export function GroupsDialog({ project, onClose }: Props): ReactNode {
  const [groups, setGroups] = useState(OFFERED_GROUPS);
  const [scope, setScope] = useState<RuleScope>({ project, agent_id: null, expires_at: null });
  return (
    <DraftDialog
      title="Allow routine work"
      disabled={groups.length === 0}
      createDrafts={() =>
        createGroupRules(groups).map(({ capability, bounds }) => ({
          effect: 'allow',
          capability,
          bounds,
          ...scope,
        }))
      }
      onClose={onClose}
    >
      <GroupCheckboxes
        legend="Run without asking"
        groups={OFFERED_GROUPS}
        value={groups}
        onChange={setGroups}
      />
      <ScopeFields hasProject value={scope} onChange={setScope} />
      <p className="small muted">
        Destructive, outward and privileged commands still ask, and so do secret files.
      </p>
    </DraftDialog>
  );
}
