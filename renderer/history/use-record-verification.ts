import { useEffect } from 'react';
import { useCall, useCommand } from '../bridge.ts';

/** Completes the last step of the first-run checklist, once `isVerified` is true. */
export function useRecordVerification(isVerified: boolean): void {
  const needsRecord = useCall('preferences.get').data?.receipt_verified === false && isVerified;
  // A failure is not shown: it only leaves the step open.
  const { mutateAsync: setPreferences } = useCommand('preferences.set', { inlineError: true });
  useEffect(() => {
    if (needsRecord) setPreferences({ receipt_verified: true }).catch(() => {});
  }, [needsRecord, setPreferences]);
}
