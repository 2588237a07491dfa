import './runs.css';
import { useState, type ReactNode } from 'react';
import { EMPTY_SANDBOX_SETTINGS, type ProjectSandbox, type SandboxSettings } from '../../shared/runs/run.ts';
import { useCommand } from '../bridge.ts';
import { FormDialog, showToast, TextArea, TextField } from '../ui/index.ts';
import { getErrorUnlessStepUp, StepUpRetry } from '../workspace/step-up-retry.tsx';

type SettingName = keyof SandboxSettings;

export const SETTING_FIELDS: readonly { name: SettingName; label: string; hint: string }[] = [
  {
    name: 'read_paths',
    label: 'Readable paths',
    hint: 'Files or directories that the sandbox would hide. The agent can use any credential in them.',
  },
  {
    name: 'write_paths',
    label: 'Writable paths',
    hint: 'What the agent writes there may later run outside the sandbox.',
  },
  {
    name: 'hosts',
    label: 'Hosts',
    hint: 'They need no approval. Such as api.example.org, *.example.org or localhost:5432.',
  },
  {
    name: 'variables',
    label: 'Environment variables',
    hint: 'The names of those to keep, although they look like credentials.',
  },
];

function splitLines(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

interface Props {
  /** If empty, the person enters it. */
  readonly project: string;
  readonly sandboxes: readonly ProjectSandbox[];
  readonly onClose: () => void;
}

export function SandboxDialog({ project: fixedProject, sandboxes, onClose }: Props): ReactNode {
  const [project, setProject] = useState(fixedProject);
  const [editedTexts, setEditedTexts] = useState<Partial<Record<SettingName, string>>>({});
  const saved = sandboxes.find((sandbox) => sandbox.project === project.trim()) ?? EMPTY_SANDBOX_SETTINGS;
  const getText = (name: SettingName): string => editedTexts[name] ?? saved[name].join('\n');
  const save = useCommand('sandboxes.save', {
    inlineError: true,
    onSuccess() {
      showToast('Sandbox saved', { detail: 'Changes to paths and variables apply from the next run.' });
      onClose();
    },
  });
  return (
    <>
      <FormDialog
        wide
        title="Widen a project’s sandbox"
        submit="Save sandbox"
        drafted={Object.keys(editedTexts).length > 0}
        command={{ isPending: save.isPending, error: getErrorUnlessStepUp(save) }}
        onClose={onClose}
        onSubmit={() =>
          save.mutate({
            project: project.trim(),
            read_paths: splitLines(getText('read_paths')),
            write_paths: splitLines(getText('write_paths')),
            hosts: splitLines(getText('hosts')),
            variables: splitLines(getText('variables')),
          })
        }
      >
        <TextField
          mono
          required
          label="Project"
          placeholder="~/code/app"
          hint="It applies to every agent in this project. Give one entry on each line below."
          readOnly={fixedProject !== ''}
          value={project}
          onChange={setProject}
        />
        <div className="sandbox-fields">
          {SETTING_FIELDS.map(({ name, label, hint }) => (
            <TextArea
              key={name}
              mono
              rows={3}
              label={label}
              hint={hint}
              value={getText(name)}
              onChange={(text) => setEditedTexts({ ...editedTexts, [name]: text })}
            />
          ))}
        </div>
      </FormDialog>
      <StepUpRetry command={save}>Agents in this project will reach more without asking you.</StepUpRetry>
    </>
  );
}
