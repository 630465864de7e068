import { parentPort } from 'node:worker_threads';
import { dialects } from './brokers/dialects';
import { ScanServer, serve } from './scan/server';

if (parentPort) serve(parentPort, new ScanServer(dialects));
