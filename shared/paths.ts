/** Whether `path` is `directory` or lies below it. Both are absolute and normalised, in POSIX or Windows syntax. */
export function isWithin(path: string, directory: string): boolean {
  const separator = /^(?:[a-z]:|\\)/i.test(directory) ? '\\' : '/';
  return (
    path === directory || path.startsWith(directory.endsWith(separator) ? directory : directory + separator)
  );
}
