import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { storeAttachments } from './attachments.ts';

const SLICE_BYTES = 768 * 1024;

const storeBase64 = async (content_base64) =>
  (await storeAttachments([{ filename: 'a.bin', content_base64 }], [], digestBytes)).attachments[0];

test.each([0, 1, 2, SLICE_BYTES - 1, SLICE_BYTES, SLICE_BYTES + 1])(
  '%i bytes decode the same with padding, without it and in lines',
  async (size) => {
    const bytes = randomBytes(size);
    const text = bytes.toString('base64');
    for (const variant of [text, text.replaceAll('=', ''), text.replaceAll(/.{76}/g, '$&\r\n')])
      expect(await storeBase64(variant)).toMatchObject({ size, digest: digestBytes(bytes) });
  },
);

test('invalid base64 is refused in any slice, and so is padding between slices', async () => {
  const [full, padded] = [SLICE_BYTES, SLICE_BYTES - 1].map((size) => Buffer.alloc(size).toString('base64'));
  for (const text of [`${full}QQ-_`, `${full}=`, `${full}Q`, `${padded}QUJD`, `*${full}`])
    await expect(storeBase64(text)).rejects.toMatchObject({ code: 'invalid_input' });
});
