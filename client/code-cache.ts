/**
 * The subdirectory of a bundle that holds V8's bytecode. A cache is executable code, so it lies only beside the code
 * that it was made from: whoever can write to it can already edit that code.
 */
export const CODE_CACHE_DIRECTORY = '.code-cache';
