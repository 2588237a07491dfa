/** For a passphrase that protects a file, which is open to offline guessing. */
export const PASSPHRASE_MIN_LENGTH = 10;
