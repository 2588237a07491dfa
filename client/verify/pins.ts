import { keyManifestSchema, type KeyManifest } from '../../shared/protocol/objects.ts';
import { parseStrictJson } from '../../shared/protocol/strict-json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { getShapeProblems } from '../../shared/verify/shape.ts';
import { parseFingerprint, type Pins } from '../../shared/verify/trust.ts';
import { readWithErrorContext, readWholeText } from './read-text.ts';

export interface PinSources {
  /** The path of a key manifest. */
  readonly keys?: string | undefined;
  readonly fingerprint?: string | undefined;
  /** The path of a checkpoint, or of an earlier export. */
  readonly since?: string | undefined;
}

function readManifest(path: string): Promise<KeyManifest> {
  return readWithErrorContext(path, 'a key manifest', async () => {
    const manifest = parseStrictJson(await readWholeText(path));
    if (keyManifestSchema.validate(manifest)) return manifest;
    throw new Refusal('invalid_manifest', getShapeProblems(keyManifestSchema, manifest)[0]?.message ?? '');
  });
}

export async function readPins({ keys, fingerprint, since }: PinSources): Promise<Pins> {
  return {
    keys: keys === undefined ? undefined : await readManifest(keys),
    fingerprint: fingerprint === undefined ? undefined : parseFingerprint(fingerprint),
    since:
      since === undefined
        ? undefined
        : (await (await import('./read-checkpoint.ts')).readCheckpoint(since)).checkpoint,
  };
}
