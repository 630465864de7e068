import type { Disposable } from 'vscode';
import type { Workbench } from '../workbench/workbench';
import { register as writes } from '../workbench/writes/register';
import { register as assistant } from './assistant/ui/register';
import { register as audit } from './audit/ui/register';
import { register as bodies } from './bodies/ui/register';
import { register as browse } from './browse/ui/register';
import { register as code } from './code/ui/register';
import { register as connections } from './connections/ui/register';
import { register as diagnosis } from './diagnosis/ui/register';
import { register as follow } from './follow/ui/register';
import { register as inactive } from './inactive/ui/register';
import { register as jobs } from './jobs/ui/register';
import { register as lab } from './lab/ui/register';
import { register as search } from './search/ui/register';
import { register as send } from './send/ui/register';
import { register as tail } from './tail/ui/register';
import { register as triage } from './triage/ui/register';
import { register as watches } from './watches/ui/register';

/** Every feature that has screens. A page shows the buttons that they add in this order. */
export const screens: ((workbench: Workbench) => Disposable | void)[] = [
  connections,
  bodies,
  browse,
  diagnosis,
  triage,
  watches,
  writes,
  jobs,
  audit,
  search,
  follow,
  inactive,
  tail,
  send,
  code,
  assistant,
  lab,
];
