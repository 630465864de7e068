import { hasConnections, onJobRow, rowIs } from '../../engine/commands/menus';
import type { Manifest } from '../../engine/manifest';
import { declaredWriteSettings } from '../../engine/writes/settings';
import {
  cancelJob,
  discardSafetyCopy,
  exportSafetyCopy,
  listJobs,
  listSafetyCopies,
  readJob,
  reconcileJob,
  resumeJob,
} from './commands';

export const manifest = {
  commands: [
    listJobs,
    readJob,
    cancelJob,
    reconcileJob,
    resumeJob,
    listSafetyCopies,
    exportSafetyCopy,
    discardSafetyCopy,
  ],
  editorCommands: {
    runForReal: {
      title: 'Run a Dry Run for Real…',
      description: 'Runs what a dry run of this window previewed.',
      icon: 'play',
      menus: [onJobRow('1_job@1', rowIs('dryRun'))],
    },
    copyDryRun: {
      title: 'Copy a Dry Run as Command…',
      description: 'Copies the command line that repeats a dry run of this window.',
      menus: [onJobRow('1_job@2', rowIs('dryRun'))],
    },
    runJobNow: {
      title: 'Run Scheduled Job Now…',
      description: 'Runs a scheduled job ahead of its time.',
      icon: 'play',
      menus: [onJobRow('1_job@2', rowIs('scheduled'))],
    },
    resumeJobQueues: {
      title: 'Resume Queue Left Paused by a Job…',
      description: 'Resumes the queues that a job left paused.',
      icon: 'play',
      menus: [onJobRow('1_job@1', rowIs('leftPaused'))],
    },
    copyJobReport: {
      title: 'Copy Job Report as Markdown',
      description: "Copies a job's report, for a ticket.",
      icon: 'copy',
      menus: [onJobRow('2_copy@1', rowIs('job'))],
    },
    restoreTo: {
      title: 'Restore Messages to Another Connection or Queue…',
      description: 'Asks where a safety copy goes, and restores it there.',
      menus: [onJobRow('1_job@5', rowIs('restorable'))],
    },
  },
  settings: declaredWriteSettings,
  contributes: {
    views: {
      queuescope: [
        { id: 'queuescope.jobs', name: 'Jobs', icon: 'media/activity.svg', initialSize: 1, when: hasConnections },
      ],
    },
    viewsWelcome: [{ view: 'queuescope.jobs', contents: 'Every change to a broker shows here, with its report.' }],
  },
} satisfies Manifest;
