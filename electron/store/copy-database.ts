import { backup, DatabaseSync } from '@photostructure/sqlite';

/** In one step, or every commit made meanwhile would start the copy again. */
const ALL_PAGES = 2 ** 31 - 1;

export async function copyDatabase(from: string, to: string): Promise<void> {
  const source = new DatabaseSync(from, { readOnly: true });
  try {
    await backup(source, to, { rate: ALL_PAGES });
  } finally {
    source.close();
  }
}
