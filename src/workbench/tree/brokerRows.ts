import type { ConnectionProfile } from '../../model/connection/profile';
import type { QueuescopeError } from '../../base/errors';
import { briefTime } from '../../model/view/times';
import type { Badge } from '../../model/view/cells';
import type { Engine } from '../../engine/engine';
import { lateCounts } from '../../engine/reads/lateCounts';
import type { Scope } from '../../engine/reads/scope';
import type { SnapshotState } from '../../engine/reads/snapshots';
import { setting } from '../settings';
import { profileBadges } from '../panels/parts';
import { groupRows } from './groupRows';
import { noticeRow } from './objectRows';
import type { TreePolling } from './polling';
import { Row, type RowLook } from './row';

export interface TreeSource {
  engine: Engine;
  readings: TreePolling;
  filter: string;
}

export const clock = (time: number) => briefTime(time, setting('timeZone'));

function failureMarks({ snapshot, error }: SnapshotState): Badge[] {
  if (!error) return [];
  const hint = error.message;
  if (error.kind === 'login') return [{ label: 'Signed out', tone: 'warning', icon: 'key', hint }];
  if (!snapshot) return [{ label: 'Unreachable', tone: 'error', icon: 'debug-disconnect', hint }];
  return [{ label: `Stale since ${clock(snapshot.readAt)}`, tone: 'warning', icon: 'history', hint }];
}

function policyMarks(profile: ConnectionProfile): Badge[] {
  const { policy, problem } = profile;
  const disabled: Badge = { label: 'Disabled', tone: problem ? 'error' : 'muted', icon: 'circle-slash', hint: problem };
  return [...(policy === 'disabled' ? [disabled] : []), ...profileBadges(profile)];
}

/** A tree row is one short line, so the cause and the next step get one each. Above stale figures, one row is enough. */
function failureRows(parent: Row, error: QueuescopeError, isStale = false): Row[] {
  const details = [error.message];
  if (error.kind === 'login')
    return [noticeRow(parent, 'login', { label: 'Sign in…', icon: 'key', details, opens: 'signIn' })];
  const again = noticeRow(parent, 'again', {
    label: 'Try Again',
    icon: 'refresh',
    summary: isStale ? error.problem : undefined,
    details,
    opens: 'refresh',
  });
  if (isStale) return [again];
  const look = { details, opens: { page: 'broker' } };
  return [
    noticeRow(parent, 'problem', { label: error.problem, icon: 'error', ...look }),
    ...(error.nextStep ? [noticeRow(parent, 'next', { label: error.nextStep, icon: 'lightbulb', ...look })] : []),
    ...(error.kind === 'policy' ? [] : [again]),
  ];
}

function contents(parent: Row, { engine, filter }: TreeSource): Row[] {
  const { scope } = parent.subject;
  const { snapshot: listed, error } = engine.reads.snapshots.peek(scope);
  const snapshot = listed && engine.get(lateCounts).over(scope, listed);
  if (!snapshot && !error) return [noticeRow(parent, 'waiting', { label: 'Connecting…', icon: 'loading~spin' })];
  const arrangement = {
    filter,
    sortBy: setting('sortBy'),
    showInternal: setting('showInternal'),
    foldNames: setting('foldNames'),
    profile: engine.reads.profile(scope),
    favourites: engine.preferences.favourites(scope.connection),
  };
  const current = new Row(parent.id, { ...parent.subject, snapshot }, parent.look);
  return [
    ...(error ? failureRows(parent, error, snapshot !== undefined) : []),
    ...(snapshot ? groupRows(current, snapshot, arrangement) : []),
  ];
}

function productLine({ snapshot }: SnapshotState): string[] {
  return snapshot ? [`${snapshot.identity.product} ${snapshot.identity.version}`] : [];
}

function nodeRow(parent: Row, node: string, source: TreeSource): Row {
  const scope: Scope = { connection: parent.connectionId, node };
  const state = source.engine.reads.snapshots.peek(scope);
  const { identity, location, error } = source.readings.node(scope) ?? {};
  const active = identity?.role === 'active';
  const look = (): RowLook => ({
    label: node,
    icon: active ? 'vm-active' : 'vm-outline',
    summary: identity?.role,
    marks: failureMarks(error ? { error } : active ? state : {}),
    details: [...(location ? [location] : []), ...productLine(active ? state : {})],
    opens: active ? { page: 'broker' } : undefined,
    expanded: true,
  });
  const subject = { kind: 'node', scope, snapshot: state.snapshot } as const;
  // The role is part of the id, so that a backup that takes over opens by itself.
  const id = `${parent.id}/node:${JSON.stringify(node)}:${active}`;
  return new Row(id, subject, look, active ? (row) => contents(row, source) : undefined);
}

export function brokerRows(source: TreeSource): Row[] {
  const { engine, readings } = source;
  const all = engine.registry.list();
  return all.map((profile) => {
    const scope = { connection: profile.id };
    const clustered = profile.nodes.length > 0;
    const state = clustered ? { error: readings.failure(scope) } : engine.reads.snapshots.peek(scope);
    const disabled = profile.policy === 'disabled';
    const twin = all.some(({ id, name }) => name === profile.name && id !== profile.id);
    const look = (): RowLook => ({
      label: profile.name,
      icon: profile.source === 'lab' ? 'beaker' : 'server',
      summary: twin ? (profile.folder?.name ?? profile.source) : undefined,
      marks: [...(disabled ? [] : failureMarks(state)), ...policyMarks(profile)],
      details: [profile.location, ...productLine(state)],
      context: [
        ...(profile.source === 'lab' ? ['lab'] : []),
        ...(engine.connections.needsLogin(profile) ? ['signed-out'] : []),
      ],
      expanded: opensByItself(profile, all),
    });
    const children = (row: Row) => {
      if (!clustered || disabled) return contents(row, source);
      const nodes = profile.nodes.map((node) => nodeRow(row, node, source));
      return state.error ? [...failureRows(row, state.error), ...nodes] : nodes;
    };
    const subject = { kind: 'broker', scope, snapshot: state.snapshot } as const;
    return new Row(`broker:${JSON.stringify(profile.id)}`, subject, look, children);
  });
}

/** Opening a row dials its broker, so production waits for the user. */
function opensByItself(profile: ConnectionProfile, all: ConnectionProfile[]): boolean {
  return profile.source === 'lab' || (all.length === 1 && !profile.production);
}
