/** The brokers that the lab can start, as the editor names them. How each is started is in recipes.ts. */
export const labs = {
  artemis: {
    label: 'Apache Artemis',
    command: 'startLab',
    deadLetters: 'DLQ',
  },
  classic: {
    label: 'ActiveMQ Classic',
    command: 'startClassicLab',
    deadLetters: 'ActiveMQ.DLQ',
  },
} as const;

/** `npm start` sets this to the `managementUrl`, as the sample writes it, that leads to its own lab. */
export const outerLabVariable = 'QUEUESCOPE_LAB';

export type LabKind = keyof typeof labs;
export const labKinds = Object.keys(labs) as LabKind[];
export const usualLab: LabKind = 'artemis';
