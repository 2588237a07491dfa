import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { Digest, Disclosure, JsonView, KeyValues, Text, Time } from '../ui/index.ts';
import { SecretMask } from './secret-mask.tsx';

/** The stored payload, with the identifiers that link it to its records. */
export function RawPayload({ action }: { readonly action: ActionDetail }): ReactNode {
  const { id, capability, target, input_hash, idempotency_key, trace, payload, expires_at } = action;
  return (
    <Disclosure title="Payload and digests">
      <KeyValues
        rows={[
          [
            'Class',
            <Text key="class" mono>
              {capability}
            </Text>,
          ],
          ['Target', target && <Text mono>{target}</Text>],
          ['Payload digest', action.authority && <Digest value={input_hash} whole />],
          ['Execution', <Digest key="id" value={id} name="execution id" />],
          ['Idempotency key', idempotency_key && <Text mono>{idempotency_key}</Text>],
          ['Trace', <Digest key="trace" value={trace.trace_id} name="trace id" />],
          ['Grant expires', payload && <Time value={expires_at} />],
        ]}
      />
      {payload && (
        <SecretMask action={action}>
          {(displayed) => <JsonView value={displayed.payload} label="payload" />}
        </SecretMask>
      )}
    </Disclosure>
  );
}
