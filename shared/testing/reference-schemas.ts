import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { listReferenceFiles, readReferenceJson } from './reference.ts';

let ajv: Ajv2020 | undefined;

/** What the profile's own JSON Schema, such as `mission-grant/v1`, finds wrong with a value. Empty when valid. */
export function getReferenceErrors(id: string, value: unknown): string[] {
  ajv ??= addFormats(
    new Ajv2020({
      allErrors: true,
      schemas: listReferenceFiles('mission-gate-0.2/schemas').map(readReferenceJson),
    }),
  ) as Ajv2020;
  if (ajv.validate(`https://schemas.gomission.io/${id}.json`, value)) return [];
  return (ajv.errors ?? []).map((error) => `${id}${error.instancePath}: ${error.keyword}`);
}

/** The same for the five typed parts of a chain. */
export function getReferenceChainErrors(chain: Record<string, unknown>): string[] {
  return [
    ...getReferenceErrors('mission-action/v1', chain['action']),
    ...getReferenceErrors('mission-grant/v1', chain['grant']),
    ...getReferenceErrors('mission-decision/v2', chain['decision']),
    ...getReferenceErrors('mission-capability-policy/v1', chain['policy']),
    ...getReferenceErrors('mission-execution-receipt/v2', chain['receipt']),
  ];
}
