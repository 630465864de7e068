import { parentPort } from 'node:worker_threads';
import { dialects } from './brokers/dialects';
import { ScanServer, serve } from './features/search/thread/server';

if (parentPort) serve(parentPort, new ScanServer(dialects));
