import { useState, type ReactNode } from 'react';
import { REPOSITORY_GRANT } from '../../../shared/agents/agent.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { TextArea } from '../../ui/index.ts';
import type { GrantsProps } from '../views.ts';

function parseRepositoryNames(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

export function RepositoryGrants({ value, onChange }: GrantsProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [editing, setEditing] = useState(false);
  const text =
    parseRepositoryNames(typed).join() === value.repositories.join() ? typed : value.repositories.join(', ');
  const invalidName = editing ? undefined : value.repositories.find((name) => !REPOSITORY_GRANT.test(name));
  return (
    <TextArea
      mono
      rows={Math.min(8, 2 + Math.floor(text.length / 50))}
      spellCheck={false}
      label="GitHub repositories"
      placeholder="owner/name, owner/*"
      hint="It can read these without asking, and no others. On another git host, give host/path. A lone * means all."
      error={
        invalidName && `“${markHiddenCharacters(invalidName)}” is not of the form owner/name or owner/*.`
      }
      value={text}
      onFocus={() => setEditing(true)}
      onBlur={() => setEditing(false)}
      onChange={(next) => {
        setTyped(next);
        onChange({ ...value, repositories: parseRepositoryNames(next) });
      }}
    />
  );
}
