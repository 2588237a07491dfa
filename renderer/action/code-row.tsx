import type { ReactNode } from 'react';
import { Text } from '../ui/index.ts';

/** Returns a `KeyValues` row whose value is monospaced. */
export function createCodeRow(name: string, text: string): [string, ReactNode] {
  return [
    name,
    <Text key={name} mono>
      {text}
    </Text>,
  ];
}
