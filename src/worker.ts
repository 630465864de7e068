import { parentPort } from 'node:worker_threads';
import { dialects } from './brokers/dialects';
import { ScanServer, serve } from './features/search/thread/server';
import { triageWorks } from './features/triage/triaging';

if (parentPort) serve(parentPort, new ScanServer(dialects, triageWorks));
