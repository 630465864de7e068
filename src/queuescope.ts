#!/usr/bin/env node
import { version } from '../package.json';
import { drivers } from './brokers/drivers';
import { runProgram } from './cli/program';
import { manifests } from './features/manifests';

/** Connections get this long to close in good order. */
const closingMs = 2000;

void runProgram({ drivers, manifests, version, bundles: __dirname }, process.argv.slice(2)).then((status) => {
  process.exitCode = status;
  process.stdout.write('', () => setTimeout(() => process.exit(), closingMs).unref());
});
