import './meter.css';
import type { ReactNode } from 'react';
import { formatCount } from '../../shared/text/format.ts';
import type { Tone } from './tone.ts';

interface Props {
  readonly label: string;
  readonly value: number;
  readonly max: number;
  /** In place of "3 of 20". */
  readonly text?: string;
  readonly tone?: Tone;
  /** Indicates progress rather than usage of a limit. */
  readonly progress?: boolean;
}

export function Meter({ label, value, max, text, tone = 'info', progress }: Props): ReactNode {
  const reading = text ?? `${formatCount(value)} of ${formatCount(max)}`;
  const within = Math.min(value, max);
  return (
    <div className="stack-tight">
      <div className="row small" aria-hidden>
        <span className="grow">{label}</span>
        <span className="muted">{reading}</span>
      </div>
      <div
        className="meter"
        data-tone={tone}
        role={progress ? 'progressbar' : 'meter'}
        aria-label={label}
        aria-valuenow={within}
        aria-valuemax={max}
        aria-valuetext={reading}
      >
        <div style={{ width: `${max > 0 ? (100 * within) / max : 0}%` }} />
      </div>
    </div>
  );
}
