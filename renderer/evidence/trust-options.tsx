import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '../bridge.ts';
import { Button, IconButton, Select, Text, TextField } from '../ui/index.ts';

/** Trust anchors that the user obtained out of band. `keys` and `since` are file paths. */
export interface Trust {
  readonly signer: 'own' | 'manifest' | 'fingerprint' | 'none';
  readonly keys?: string | undefined;
  readonly fingerprint: string;
  readonly since?: string | undefined;
}

const SIGNERS = [
  { value: 'own', label: 'This workspace’s keys' },
  { value: 'manifest', label: 'A key manifest' },
  { value: 'fingerprint', label: 'A key fingerprint' },
  { value: 'none', label: 'No one: check integrity only' },
] as const;

export function getFileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

interface FileProps {
  readonly label: string;
  readonly path: string | undefined;
  readonly onChange: (path: string | undefined) => void;
}

function FileChoice({ label, path, onChange }: FileProps): ReactNode {
  const choose = useCommand('evidence.choose-file', { onSuccess: (chosen) => chosen && onChange(chosen) });
  return (
    <div className="field" role="group" aria-label={label}>
      <span className="field-label">{label}</span>
      <div className="row">
        <Button onClick={() => choose.mutate()}>Choose…</Button>
        <span className="muted truncate">
          <Text>{path ? getFileName(path) : 'None'}</Text>
        </span>
        {path && <IconButton small icon={X} label="Remove" onClick={() => onChange(undefined)} />}
      </div>
    </div>
  );
}

interface Props {
  readonly trust: Trust;
  /** False while the workspace is locked. */
  readonly hasOwnKeys: boolean;
  readonly onChange: (trust: Trust) => void;
}

export function TrustOptions({ trust, hasOwnKeys, onChange }: Props): ReactNode {
  const updateTrust = (part: Partial<Trust>): void => onChange({ ...trust, ...part });
  return (
    <div className="verify-trust">
      <Select
        label="Signer to trust"
        value={trust.signer}
        options={hasOwnKeys ? SIGNERS : SIGNERS.slice(1)}
        onChange={(signer) => updateTrust({ signer })}
      />
      <FileChoice
        label="Earlier export or checkpoint"
        path={trust.since}
        onChange={(since) => updateTrust({ since })}
      />
      {trust.signer === 'manifest' && (
        <FileChoice label="Key manifest" path={trust.keys} onChange={(keys) => updateTrust({ keys })} />
      )}
      {trust.signer === 'fingerprint' && (
        <TextField
          label="Fingerprint"
          hint="One that reached you by another route than the file."
          placeholder="sha256:…"
          mono
          maxLength={200}
          value={trust.fingerprint}
          onChange={(fingerprint) => updateTrust({ fingerprint })}
        />
      )}
    </div>
  );
}
