import type { SendOutcome, SendResult } from '../../model/capabilities/sending';
import { type QueuescopeError, settle, toQueuescopeError } from '../../base/errors';
import { creditWaitMs, heldBack, inBatches, leading, slowestUpload, withGrace } from '../sendPacing';
import type { OpenWireAnswer, OpenWireConnection } from './connection';
import { type OpenWireRecord, recordFields } from './record';
import { struct, types } from './wire';

const mostInBatch = { count: 200, bytes: 256 * 1024 };
const steps = { begin: 0, commit: 2, rollBack: 4 };

const sizeOf = ({ content, properties }: OpenWireRecord) => (content?.length ?? 0) + (properties?.length ?? 0) + 1024;

/**
 * Sends messages as they are, in order, in small transactions. It never rejects.
 * A transaction takes the destination's memory until it commits, and one that fills `memoryLimit` waits for itself.
 */
export function sendOpenWire(
  connection: OpenWireConnection,
  records: readonly OpenWireRecord[],
  signal: AbortSignal,
  memoryLimit = Infinity,
): Promise<SendResult> {
  const batch = { ...mostInBatch, bytes: Math.min(mostInBatch.bytes, memoryLimit / 8) };
  return inBatches(records, signal, (from) => sendBatch(connection, leading(records, from, batch, sizeOf), signal));
}

/** Runs `look` while the broker has a message in a transaction, which is then rolled back. */
export async function whileUncommitted<T>(
  connection: OpenWireConnection,
  record: OpenWireRecord,
  look: () => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  const { transaction, end } = begin(connection, signal);
  try {
    await connection.call(signal, record.type, ...recordFields(record, connection.producerId, transaction));
    return await look();
  } finally {
    await end(steps.rollBack);
  }
}

function begin(connection: OpenWireConnection, signal: AbortSignal) {
  const { connectionId } = connection;
  const transaction = struct(types.transactionId, connection.nextNumber(), connectionId);
  const end = (step: number) =>
    settle(withGrace(signal, (late) => connection.call(late, types.transactionInfo, connectionId, transaction, step)));
  connection.post(types.transactionInfo, connectionId, transaction, steps.begin);
  return { transaction, end };
}

async function sendBatch(
  connection: OpenWireConnection,
  records: readonly OpenWireRecord[],
  signal: AbortSignal,
): Promise<SendResult> {
  const { producerId } = connection;
  const { transaction, end } = begin(connection, signal);
  const answers = records.map((record): OpenWireAnswer => {
    try {
      return connection.ask(record.type, ...recordFields(record, producerId, transaction));
    } catch (error) {
      return { refusal: toQueuescopeError(error) };
    }
  });
  // A commit succeeds even while sends still wait for room, and those are then thrown away.
  const bytes = records.reduce((sum, record) => sum + sizeOf(record), 0);
  const patienceMs = Math.min(creditWaitMs, connection.timeoutMs) + bytes / slowestUpload;
  const onSilence = () => heldBack(records[0]?.destination?.replace(/^.*?:\/\//, '') ?? '', patienceMs);
  const isAnswered = () => answers.every(({ refusal }) => refusal !== undefined);
  const answered = await settle(connection.until(isAnswered, signal, { patienceMs, onSilence }));
  if (!answered.ok) return { outcomes: [], failure: answered.error };
  if (answers.some(({ refusal }) => refusal)) {
    await end(steps.rollBack);
    const unsent: SendOutcome = { status: 'unsent', reason: 'another that went with it was refused' };
    return {
      outcomes: answers.map(({ refusal }) => (refusal ? rejected(refusal) : unsent)),
      failure: connection.failure,
    };
  }
  const commit = await end(steps.commit);
  if (commit.ok) return { outcomes: records.map(() => ({ status: 'accepted' })), failure: null };
  const { failure } = connection;
  const outcome: SendOutcome = failure ? { status: 'unknown', reason: failure.problem } : rejected(commit.error);
  return { outcomes: records.map(() => outcome), failure };
}

function rejected({ problem }: QueuescopeError): SendOutcome {
  return { status: 'rejected', reason: problem };
}
