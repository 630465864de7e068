#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { version } from '../package.json';
import { drivers } from './brokers/drivers';
import { runProgram } from './cli/program';
import { manifests } from './features/manifests';

/** Connections get this long to close in good order. */
const closingMs = 2000;

// By default the heap grows to four times what is held, and a pipeline's container may be small.
setFlagsFromString('--heap-growing-percent=30');

void runProgram({ drivers, manifests, version, bundles: __dirname }, process.argv.slice(2)).then((status) => {
  process.exitCode = status;
  process.stdout.write('', () => setTimeout(() => process.exit(), closingMs).unref());
});
