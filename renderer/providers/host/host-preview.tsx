import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import {
  hostCommand,
  hostFileEdit,
  hostToolCall,
  type CommandPayload,
  type FileEditInput,
  type ToolCallPayload,
} from '../../../shared/providers/host/capabilities.ts';
import { KeyValues, Section } from '../../ui/index.ts';
import { FileDiff } from '../../diff/lazy-file-diff.ts';
import { Arguments, describeValueType, Value } from '../../action/arguments.tsx';
import { createCodeRow } from '../../action/code-row.tsx';
import { CommandParts, PendingCommandParts } from './command-parts.tsx';

interface Props {
  readonly action: ActionDetail;
}

export function HostPreview({ action }: Props): ReactNode {
  return (
    <div className="stack">
      <HostRun action={action} />
      {action.output && Object.keys(action.output).length > 0 && (
        <Section title="What the agent reported">
          <Arguments given={action.output} />
        </Section>
      )}
      <p className="small muted">
        The agent does this itself and then reports. Countersign does not see the effect.
      </p>
    </div>
  );
}

function HostRun({ action: { capability, payload, restored_input, id, status } }: Props): ReactNode {
  switch (capability) {
    case hostCommand.id: {
      const { command, cwd, shell, options, analysis } = payload as CommandPayload;
      return (
        <>
          <KeyValues
            rows={[
              createCodeRow('In', cwd),
              ['Shell', shell && 'PowerShell'],
              ['Command', command.includes('\n') && describeValueType(command)],
            ]}
          />
          <Value value={command} label="command" />
          {analysis &&
            (status === 'awaiting_approval' ? (
              <PendingCommandParts
                id={id}
                command={command}
                parts={analysis.parts}
                isSandboxed={analysis.sandboxed}
              />
            ) : (
              <CommandParts
                command={command}
                parts={analysis.parts}
                effects={[]}
                isPending={false}
                isSandboxed={analysis.sandboxed}
              />
            ))}
          {options && <Arguments given={options} />}
        </>
      );
    }
    case hostFileEdit.id:
      return <FileEdit input={restored_input as FileEditInput | undefined} />;
    case hostToolCall.id: {
      const { tool, cwd, arguments: toolArguments } = payload as ToolCallPayload;
      return (
        <>
          <KeyValues rows={[createCodeRow('Tool', tool), createCodeRow('In', cwd)]} />
          <Arguments given={toolArguments} />
        </>
      );
    }
    default:
      return <Arguments given={payload ?? {}} />;
  }
}

function FileEdit({ input }: { readonly input: FileEditInput | undefined }): ReactNode {
  if (!input) return <p className="muted">The stored files of this edit cannot be read.</p>;
  const { path, before, after, cell } = input;
  if (!cell) return <FileDiff path={path} before={before} after={after} />;
  return (
    <>
      <KeyValues
        rows={[createCodeRow('Notebook', path), createCodeRow('Cell', `${cell.index + 1} (${cell.type})`)]}
      />
      <FileDiff
        path={`Cell ${cell.index + 1}`}
        before={before}
        after={cell.operation === 'delete' && !after ? null : after}
      />
    </>
  );
}
