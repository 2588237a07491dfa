import type { ReactNode } from 'react';
import type { RuleImport } from '../../shared/policy/saved-rule.ts';
import { useCommand } from '../bridge.ts';
import {
  Button,
  Callout,
  CancelButton,
  Dialog,
  Disclosure,
  ErrorNote,
  formatPlural,
  Text,
} from '../ui/index.ts';
import { ReviewDialog } from './review-dialog.tsx';

const PROGRAMS = [
  {
    program: 'claude-code',
    name: 'Claude Code',
    hint: 'The allow, ask and deny permissions in your settings',
  },
  { program: 'codex', name: 'Codex', hint: 'The prefix rules in your rules directory' },
] as const;

function ImportSummary({ result: { paths, rules, skipped } }: { readonly result: RuleImport }): ReactNode {
  return (
    <>
      {paths.map((path) => (
        <p key={path} className="small muted">
          Read from <Text mono>{path}</Text>
        </p>
      ))}
      {rules.length === 0 && (
        <Callout tone="neutral">
          {paths.length > 0
            ? 'It has no rules that can be imported.'
            : 'No settings of this program were found.'}
        </Callout>
      )}
      {skipped.length > 0 && (
        <Callout tone="warning">
          <Disclosure title={`${formatPlural(skipped.length, 'entry', 'entries')} cannot be imported`}>
            <ul className="plain-list stack-tight">
              {skipped.map(({ source, reason }, index) => (
                <li key={index}>
                  <Text mono>{source}</Text>
                  <p className="small muted">
                    <Text>{reason}</Text>
                  </p>
                </li>
              ))}
            </ul>
          </Disclosure>
        </Callout>
      )}
    </>
  );
}

function SourceRow({
  name,
  hint,
  children,
}: {
  readonly name: string;
  readonly hint: string;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <li className="row">
      <div className="grow">
        <p className="medium">{name}</p>
        <p className="small muted">{hint}</p>
      </div>
      {children}
    </li>
  );
}

/** Reads rules from an agent program or a file, and shows them for review. */
export function ImportDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const importProgram = useCommand('rules.import', { inlineError: true });
  const loadFile = useCommand('rules.load-file', { inlineError: true });
  const result = importProgram.data ?? loadFile.data;

  function resetCommands(): void {
    importProgram.reset();
    loadFile.reset();
  }

  if (result) {
    return (
      <ReviewDialog
        title="Review the imported rules"
        rules={result.rules}
        origin={loadFile.data ? 'file' : 'import'}
        onBack={resetCommands}
        onClose={onClose}
      >
        <ImportSummary result={result} />
      </ReviewDialog>
    );
  }
  return (
    <Dialog title="Import rules" busy={importProgram.isPending} onClose={onClose} footer={<CancelButton />}>
      <p className="muted">You see every rule, and what it would have changed, before anything is saved.</p>
      <ul className="rule-list">
        {PROGRAMS.map(({ program, name, hint }) => (
          <SourceRow key={program} name={name} hint={hint}>
            <Button
              aria-label={`Read from ${name}`}
              busy={importProgram.isPending && importProgram.variables.program === program}
              onClick={() => {
                resetCommands();
                importProgram.mutate({ program });
              }}
            >
              Read
            </Button>
          </SourceRow>
        ))}
        <SourceRow name="A rules file" hint="One that was saved from this screen">
          <Button
            busy={loadFile.isPending}
            onClick={() => {
              resetCommands();
              loadFile.mutate();
            }}
          >
            Choose file…
          </Button>
        </SourceRow>
      </ul>
      <ErrorNote error={importProgram.error ?? loadFile.error} />
    </Dialog>
  );
}
