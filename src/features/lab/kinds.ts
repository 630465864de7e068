/** The brokers that the lab can start, as the editor names them. How each is started is in recipes.ts. */
export const labs = {
  artemis: {
    label: 'Apache Artemis',
    command: 'startLab',
    firstSteps: 'Open orders to read messages, or DLQ to see what failed.',
  },
  classic: {
    label: 'ActiveMQ Classic',
    command: 'startClassicLab',
    firstSteps: 'Open orders to read messages, or ActiveMQ.DLQ to see what failed.',
  },
} as const;

export type LabKind = keyof typeof labs;
export const labKinds = Object.keys(labs) as LabKind[];
export const usualLab: LabKind = 'artemis';
