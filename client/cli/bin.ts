#!/usr/bin/env node
/**
 * The package's `countersign`. Scripts call `verify` once for each file, so it gets a bundle of its own, which omits
 * the parts of zod that only the other commands use.
 */
import { createRequire } from 'node:module';

if (process.argv[2] === 'verify') void import('./verify-alone.ts');
else createRequire(import.meta.filename)('../cli/main.js');
