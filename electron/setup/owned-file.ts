/** A file that is ours as a whole, such as a plugin. Its one entry is its text. */
import { OWNED_FILE_KEY } from '../../client/programs/definition.ts';
import type { Format } from './format.ts';

export const ownedFileFormat: Format = {
  emptyDocument: '',
  parseData: (text) => (text ? { [OWNED_FILE_KEY]: text } : {}),
  createInsertion: (_text, { value }) => ({ offset: 0, added: value as string }),
  removeEntry: () => '',
};
