import { FileCheck } from 'lucide-react';
import { useState, type DragEvent, type ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { Button, ErrorNote, formatBytes, Meter, Page, Text } from '../ui/index.ts';
import { ReportView } from './report-view.tsx';
import { getFileName, TrustOptions, type Trust } from './trust-options.tsx';
import { useJob } from './use-job.ts';
import './verify-screen.css';

export function VerifyScreen(): ReactNode {
  const hasOwnKeys = useCall('workspace.state').data?.status === 'ready';
  const [chosenTrust, setTrust] = useState<Trust>();
  const [path, setPath] = useState<string>();
  const [dragging, setDragging] = useState(false);
  const trust = chosenTrust ?? { signer: hasOwnKeys ? 'own' : 'none', fingerprint: '' };
  const job = useJob();
  const verify = useCommand('evidence.verify', { inlineError: true });
  const choose = useCommand('evidence.choose-file', {
    onSuccess: (chosen) => chosen && startVerification(chosen),
  });

  function startVerification(file: string): void {
    const { signer, keys, fingerprint, since } = trust;
    setPath(file);
    job.reset();
    verify.mutate({
      job: job.id,
      path: file,
      since,
      own_keys: signer === 'own',
      keys: signer === 'manifest' ? keys : undefined,
      fingerprint: signer === 'fingerprint' ? fingerprint : undefined,
    });
  }

  /** A displayed verdict must always correspond to the displayed trust options. */
  function changeTrust(next: Trust): void {
    job.cancel();
    verify.reset();
    setTrust(next);
  }

  function onDragOver(event: DragEvent): void {
    event.preventDefault();
    setDragging(true);
  }

  function onDrop(event: DragEvent): void {
    event.preventDefault();
    setDragging(false);
    const [file] = event.dataTransfer.files;
    if (file) startVerification(window.countersign.getFilePath(file));
  }

  return (
    <Page title="Verify">
      <div className="stack" onDragOver={onDragOver} onDragLeave={() => setDragging(false)} onDrop={onDrop}>
        <div className="verify-drop" data-dragging={dragging || undefined} data-empty={!path || undefined}>
          <FileCheck aria-hidden />
          <div className="verify-drop-text">
            <h2>{path ? <Text>{getFileName(path)}</Text> : 'Drop a chain, an export or a report here'}</h2>
            <p className="muted">
              {path
                ? 'Drop another file here to check it.'
                : 'It is checked on this computer, with no network.'}
            </p>
          </div>
          <div className="row">
            <Button variant={path ? 'default' : 'primary'} onClick={() => choose.mutate()}>
              Choose a file…
            </Button>
            {path && (
              <Button
                variant={verify.isPending || verify.data ? 'default' : 'primary'}
                onClick={verify.isPending ? job.cancel : () => startVerification(path)}
              >
                {verify.isPending ? 'Cancel' : 'Verify again'}
              </Button>
            )}
          </div>
        </div>
        <TrustOptions trust={trust} hasOwnKeys={hasOwnKeys} onChange={changeTrust} />
        {verify.isPending && job.progress && (
          <Meter
            progress
            label="Verifying"
            value={job.progress.done}
            max={job.progress.total}
            text={`${formatBytes(job.progress.done)} of ${formatBytes(job.progress.total)}`}
          />
        )}
        <ErrorNote error={verify.error} />
        {verify.data && <ReportView report={verify.data} />}
      </div>
    </Page>
  );
}
