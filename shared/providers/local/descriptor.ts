import { planPrepare, taskUpdate } from './capabilities.ts';
import type { ProviderDescriptor } from '../../policy/descriptor.ts';

export const localDescriptor = {
  capabilities: [
    { id: planPrepare.id, bounds: [], internalKind: 'memory' },
    { id: taskUpdate.id, bounds: [], internalKind: 'coordination' },
  ],
} satisfies ProviderDescriptor;
