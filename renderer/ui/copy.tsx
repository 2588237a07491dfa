import './copy.css';
import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { invokeChannel } from '../invoke-channel.ts';
import { IconButton } from './button.tsx';
import { Text } from './text.tsx';
import { showErrorToast } from './toast.tsx';

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, label }: { readonly text: string; readonly label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copyText(): Promise<void> {
    await invokeChannel('app.copy', { text });
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  }
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : label}
      onClick={() => void copyText().catch(showErrorToast)}
    />
  );
}

interface DigestProps {
  readonly value: string;
  /** What the copy button calls it. */
  readonly name?: string;
  /** Wrap rather than shorten: for a value that is compared by eye. */
  readonly whole?: boolean;
}

/** A digest, id or fingerprint, with a button that copies all of it. */
export function Digest({ value, name = 'digest', whole }: DigestProps): ReactNode {
  return (
    <span className="digest">
      <code className={whole ? undefined : 'truncate'}>
        <Text>{value}</Text>
      </code>
      <CopyButton text={value} label={`Copy ${name}`} />
    </span>
  );
}
