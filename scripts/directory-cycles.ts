/** Finds import cycles between directories. The linter's `import/no-cycle` sees only those between files. */
import { globSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parseSync } from 'vite';

/** Two paths relative to the root of the repository. */
export type Import = readonly [importer: string, imported: string];

/** Lists the relative imports of every source file except tests, including type-only and dynamic ones. */
export function listImports(root: string): Import[] {
  const files = globSync('{bench,client,electron,practice,renderer,scripts,shared}/**/*.{ts,tsx}', {
    cwd: root,
    exclude: ['**/node_modules'],
  })
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => !/\.test\.tsx?$|\/testing\//.test(file));
  return files.flatMap((file) => {
    const source = readFileSync(join(root, file), 'utf8');
    const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
    return [
      ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
      ...staticExports.flatMap(({ entries }) =>
        entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? []),
      ),
      ...dynamicImports.map(({ moduleRequest: { start, end } }) => source.slice(start + 1, end - 1)),
    ]
      .filter((specifier) => specifier.startsWith('.'))
      .map((specifier): Import => [file, posix.join(posix.dirname(file), specifier)]);
  });
}

/** Truncates both paths to the two siblings, files or directories, at which they diverge. */
function toSiblings([importer, imported]: Import): Import {
  const [from, to] = [importer.split('/'), imported.split('/')];
  const depth = from.findIndex((segment, index) => segment !== to[index]) + 1;
  return [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')];
}

/**
 * Returns the imports that lie on a cycle between siblings, by `"a -> b"`. A directory stands for everything below it.
 * Edges between two files are omitted.
 */
export function findDirectoryCycles(imports: readonly Import[]): Record<string, string[]> {
  const edges = imports.map((paths) => ({ paths, siblings: toSiblings(paths) }));
  const edgesBySource = Map.groupBy(edges, ({ siblings: [from] }) => from);

  function isReachable(from: string, to: string): boolean {
    const visited = new Set([from]);
    for (const node of visited) {
      for (const { siblings } of edgesBySource.get(node) ?? []) visited.add(siblings[1]);
    }
    return visited.has(to);
  }

  const cycles: Record<string, string[]> = {};
  for (const {
    paths,
    siblings: [from, to],
  } of edges) {
    const isBetweenFiles = from === paths[0] && to === paths[1];
    if (!isBetweenFiles && isReachable(to, from))
      (cycles[`${from} -> ${to}`] ??= []).push(paths.join(' -> '));
  }
  return cycles;
}
