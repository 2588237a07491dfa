import './rules.css';
import { Plus, Scale } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { RuleList, RuleView } from '../../shared/policy/saved-rule.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Button, EmptyState, Loaded, Page, Section, showToast } from '../ui/index.ts';
import { DeleteDialog } from './delete-dialog.tsx';
import { GroupsDialog } from './groups-dialog.tsx';
import { ImportDialog } from './import-dialog.tsx';
import { RuleEditor } from './rule-editor.tsx';
import { createBlankRule } from './rule-form.ts';
import { SavedRules } from './saved-rules.tsx';
import { Suggestions } from './suggestions.tsx';
import { TryCommand } from './try-command.tsx';

type OpenDialog =
  | { readonly kind: 'new' | 'groups' | 'import' }
  | { readonly kind: 'edit' | 'delete'; readonly rule: RuleView };

interface DialogProps {
  readonly dialog: OpenDialog;
  readonly list: RuleList;
  readonly onClose: () => void;
}

function RulesDialog({ dialog, list: { capabilities, projects }, onClose }: DialogProps): ReactNode {
  const project = projects[0] ?? null;
  switch (dialog.kind) {
    case 'new':
      return <RuleEditor definition={createBlankRule(project)} {...{ capabilities, onClose }} />;
    case 'edit':
      return (
        <RuleEditor
          definition={dialog.rule.definition}
          replaces={dialog.rule.id}
          {...{ capabilities, onClose }}
        />
      );
    case 'delete':
      return <DeleteDialog rule={dialog.rule} onClose={onClose} />;
    case 'groups':
      return <GroupsDialog project={project} onClose={onClose} />;
    case 'import':
      return <ImportDialog onClose={onClose} />;
  }
}

export function RulesScreen(): ReactNode {
  const query = useCall('rules.list');
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const saveFile = useCommand('rules.save-file', {
    onSuccess: (path) => path && showToast('Saved the rules that are switched on', { detail: path }),
  });
  const hasOwnRules = query.data?.rules.some(({ origin }) => origin !== 'built_in') ?? false;
  const openGroups = (): void => setDialog({ kind: 'groups' });
  const openImport = (): void => setDialog({ kind: 'import' });

  return (
    <Page
      title="Rules"
      actions={
        <>
          {hasOwnRules && (
            <>
              <Button small variant="ghost" onClick={openImport}>
                Import…
              </Button>
              <Button small variant="ghost" busy={saveFile.isPending} onClick={() => saveFile.mutate()}>
                Save as file…
              </Button>
              <Button small onClick={openGroups}>
                Allow routine work…
              </Button>
            </>
          )}
          <Button small icon={Plus} onClick={() => setDialog({ kind: 'new' })}>
            New rule…
          </Button>
        </>
      }
    >
      <Loaded query={query}>
        {({ rules }) => (
          <div className="stack-loose">
            {!hasOwnRules && (
              <div className="well">
                <EmptyState
                  icon={Scale}
                  title="Let routine work run without asking"
                  actions={
                    <>
                      <Button variant="primary" onClick={openGroups}>
                        Allow routine work…
                      </Button>
                      <Button onClick={openImport}>Import…</Button>
                    </>
                  }
                >
                  What runs by rule still gets a receipt. Start here, import from Claude Code or Codex, or
                  choose “Approve and allow similar” on a request.
                </EmptyState>
              </div>
            )}
            <Section title="Try a command">
              <TryCommand />
            </Section>
            <Suggestions />
            <SavedRules
              rules={rules}
              onEdit={(rule) => setDialog({ kind: 'edit', rule })}
              onDelete={(rule) => setDialog({ kind: 'delete', rule })}
            />
          </div>
        )}
      </Loaded>
      {dialog && query.data && (
        <RulesDialog dialog={dialog} list={query.data} onClose={() => setDialog(null)} />
      )}
    </Page>
  );
}
