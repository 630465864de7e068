import * as z from 'zod';
import { charsetNamed, charsets } from '../body/charset';
import { formatNames } from '../body/formatNames';
import { compilePattern } from '../masking/userPattern';
import { keyName } from '../message/businessKeys';
import { brokerKinds } from './endpoint';
import { accessFlags, policies } from './profile';
import { type UrlKey, urlProblem } from './urls';
import { hasVariable } from './variables';
import { tryTo } from '../../base/errors';

export const fileVersion = 1;

const text = z.string().trim().min(1);

const fixed = <const T extends readonly string[]>(values: T) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(values));

const url = (key: UrlKey) =>
  text.superRefine((value, context) => {
    const message = hasVariable(value) ? undefined : urlProblem(key, value);
    if (message) context.addIssue({ code: 'custom', message });
  });

const managementUrl = url('managementUrl').describe("The broker's management URL, or any page of its console.");
const amqpUrl = url('amqpUrl').describe('The AMQP port, as amqp://host:5672 or amqps://host:5671.');
const brokerUrl = url('brokerUrl').describe(
  'The address that JMS clients use, as tcp://host:61616 or ssl://host:61616: Core on Artemis, OpenWire on Classic.',
);
const broker = text.describe("The broker's name, where one Jolokia agent serves several.");
const secret = (what: string) => z.string().describe(`${what} Use \${env:NAME}, or leave it out to be asked once.`);

export const tlsSchema = z
  .strictObject({
    ca: text.describe('The certificate of a private authority, as PEM or DER, or a JKS or PKCS#12 trust store.'),
    caPassphrase: secret('The password of a PKCS#12 trust store in "ca".'),
    cert: text.describe('A client certificate, as PEM.'),
    key: text.describe("The client certificate's key, as PEM."),
    pfx: text.describe('A client certificate and its key, as a PKCS#12 or JKS key store.'),
    alias: text.describe('Which key of "pfx" to use, where it holds several.'),
    passphrase: secret('The passphrase of "pfx" or "key".'),
    keyPassphrase: secret('The password of the key in a JKS, where it is not that of the store.'),
  })
  .partial()
  .refine((tls) => !tls.key || tls.cert, '"tls.key" needs "tls.cert".')
  .refine((tls) => !tls.pfx || !tls.cert, 'Give either "tls.pfx" or "tls.cert", not both.');

export const nodeSchema = z.strictObject({
  name: text.describe('Defaults to its host and port.').optional(),
  managementUrl,
  brokerUrl: brokerUrl.optional(),
  amqpUrl: amqpUrl.optional(),
  broker: broker.optional(),
});

const sign = z.string().length(1);

const wildcardsSchema = z
  .strictObject({
    delimiter: sign.describe('Divides the words of an address. The default is a dot.'),
    anyWords: sign.describe('Stands for any number of words. The default is #.'),
    singleWord: sign.describe('Stands for one word. The default is *.'),
  })
  .partial();

export const accessSchema = z.strictObject({
  queues: text.describe('A glob of queue names, such as "payments.*".'),
  allow: z.array(fixed(accessFlags)).describe('What may be done on those queues.'),
});

export const entrySchema = z
  .strictObject({
    name: text.describe('The name in the tree and in commands.'),
    description: z.string().describe('A note for whoever reads this file.'),
    kind: fixed(brokerKinds).describe('The kind of broker. The default is artemis.'),
    managementUrl,
    brokerUrl,
    amqpUrl,
    broker,
    nodes: z
      .array(z.preprocess((node) => (typeof node === 'string' ? { managementUrl: node } : node), nodeSchema))
      .describe('A primary and its backups, or the members of a cluster. The active one is used.'),
    user: text.describe('Asked for when the broker wants a login and this is left out.'),
    password: secret('The password of "user".'),
    auth: fixed(['basic', 'bearer']).describe('Solace and FTL: with "bearer", "password" holds an OAuth token.'),
    amqpUser: text.describe(
      'The user for "brokerUrl" and "amqpUrl", where it differs from "user". On Solace, the client username.',
    ),
    amqpPassword: secret('The password for "brokerUrl" and "amqpUrl", where it differs from "password".'),
    origin: text
      .regex(/^[!-~]+$/, 'An origin looks like http://localhost.')
      .describe("The Origin header. Defaults to the management URL's own."),
    tls: tlsSchema.describe('Certificate files, relative to the workspace folder.'),
    environment: text.describe('Chooses a policy from "environments". "production" and "prod" are guarded by default.'),
    readOnly: z.boolean().describe('Refuses every write.'),
    access: z.array(accessSchema).describe('The first rule that matches a queue decides. With none, all is allowed.'),
    refreshSeconds: z.number().min(0).max(86400).describe('Seconds between automatic refreshes, or 0 for none.'),
    wildcards: wildcardsSchema.describe("Artemis: the broker's <wildcard-addresses>, where they are its own."),
    managementAddress: text.describe('Artemis without "managementUrl": its <management-address>, if that was changed.'),
    vpn: text.describe('Solace: the message VPN.'),
    configFile: text.describe("ActiveMQ Classic: the path of the broker's activemq.xml."),
  })
  .partial()
  .required({ name: true });

export const environmentSchema = z
  .strictObject({
    policy: fixed(policies).describe('What may be done through connections of this environment.'),
    requireChangeReference: z.boolean().describe('Whether every write needs a change reference.'),
  })
  .partial();

export const maskingSchema = z
  .strictObject({
    property: text.describe('The name of a property or field whose value is hidden.'),
    pattern: z
      .string()
      .min(1)
      .refine(isPattern, 'This is not a valid regular expression.')
      .describe('A regular expression whose matches are hidden.'),
  })
  .partial()
  .refine((rule) => Object.keys(rule).length > 0, 'A masking rule needs "property" or "pattern".');

function isPattern(pattern: string): boolean {
  return Boolean(tryTo(() => compilePattern(pattern)));
}

export const bodyRuleSchema = z
  .strictObject({
    queues: text.describe('A glob of queue names, such as "orders.*".'),
    format: fixed(formatNames).describe('The format of their bodies.'),
    type: text.describe('The full name of a Protobuf message or an Avro record, such as shop.Order.'),
    charset: z
      .preprocess(
        (name) => (typeof name === 'string' && charsetNamed(name.trim())) || name,
        fixed(charsets.map(({ id }) => id)),
      )
      .describe('The charset of text that is sent as bytes.'),
    keys: z
      .array(
        text.refine(
          (key) => keyName(key) !== undefined,
          'A key is a property, or a JSON path that names a field, such as $.order.id.',
        ),
      )
      .describe('The properties or JSON paths that identify a message.'),
  })
  .partial()
  .required({ queues: true })
  .refine(({ format, type }) => !type || !format || ['protobuf', 'avro', 'java'].includes(format), {
    message: '"type" goes only with the formats protobuf and avro.',
    path: ['type'],
  });

export const fileSchema = z
  .strictObject({
    $schema: z.string(),
    version: z.literal(fileVersion).describe('The version of this format.'),
    connections: z.array(entrySchema).describe('The brokers to connect to.'),
    environments: z.record(z.string(), environmentSchema).describe('The policy of each environment, by its name.'),
    masking: z.array(maskingSchema).describe('What to hide in message content.'),
    bodies: z.array(bodyRuleSchema).describe('How to read bodies. The first rule that matches a queue decides.'),
  })
  .partial();

export type ConnectionEntry = z.infer<typeof entrySchema>;
export type EnvironmentEntry = z.infer<typeof environmentSchema>;
