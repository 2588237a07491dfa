/** Pushes, with the production descriptor and a review that is derived from the input instead of from objects. */
import { gitPush } from '../../../../shared/providers/git/capabilities.ts';

export const PUSH = gitPush.id;
const REMOTE_URL = 'https://github.example/acme/site';
const DIRECTORIES = ['docs/', 'docs/api/', 'src/'];
const KINDS = ['fast_forward', 'fast_forward', 'force'];

/** The first three digits of `new_oid` give the directory of each of two commits, and the kind of update. */
function preparePush({ updates: [{ ref, old_oid, new_oid }] }, common) {
  const paths = [0, 1].map((index) => `${DIRECTORIES[new_oid[index]]}page.md`);
  const update = { ref, old_oid, new_oid, kind: KINDS[new_oid[2]], is_protected: false, paths };
  return {
    ...common,
    branch: ref.slice('refs/heads/'.length),
    files: paths.map((path) => ({ path, content: new_oid })),
    needs_click: update.kind === 'force',
    review: { default_branch: 'main', is_complete: true, refs: [update] },
  };
}

/** `write` is the fake provider of a write, whose service and credential a push shares. */
export function createPushProvider(write, repository) {
  return {
    ...write,
    capability: gitPush,
    getRepository: () => repository,
    prepare: (input, context) => ({
      payload: preparePush(input, write.prepare({ repository, files: [] }, context).payload),
    }),
  };
}

/** Its second commit is usually in the same directory as its first. */
export function generatePushInput(world, directory = world.pickRandom(DIRECTORIES)) {
  const index = DIRECTORIES.indexOf(directory);
  const digits = [index, world.drawBoolean(0.7) ? index : world.randomInt(3), world.randomInt(3)];
  const ref = `refs/heads/${world.pickRandom(['work/a', 'work/b', 'work/c'])}`;
  const new_oid = digits.join('').padEnd(40, 'a');
  return { url: REMOTE_URL, updates: [{ ref, old_oid: 'b'.repeat(40), new_oid }] };
}
