const MIB = 1024 * 1024;

export const GIT_LIMITS = {
  /** The pack of one push. GitHub has the same limit. */
  packBytes: 2048 * MIB,
  /** The packs of one agent's pushes that are being received or have not ended. */
  quarantinedBytesPerAgent: 8192 * MIB,
  refUpdates: 1000,
  /** The blobs of one push that are read ahead of its pack. */
  preloadCount: 10_000,
  preloadBytes: 16 * MIB,
  /** A remote's list of refs. */
  refListBytes: 32 * MIB,
  /** The wants and haves of one request. */
  fetchRequestBytes: 8 * MIB,
  /** One download into the object cache. */
  cacheDownloadBytes: 16_384 * MIB,
  serverMessageCharacters: 64 * 1024,
} as const;
