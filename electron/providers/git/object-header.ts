export interface ObjectHeader {
  readonly oid: string;
  readonly type: string;
  readonly size: number;
}

/** Parses the line that `cat-file` prints before an object. Returns undefined for a missing object. */
export function parseObjectHeader(line: string): ObjectHeader | undefined {
  const [oid, type, size] = line.split(' ');
  return oid && type && size ? { oid, type, size: Number(size) } : undefined;
}
