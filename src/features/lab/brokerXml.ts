export interface BrokerSettings {
  name: string;
  port: number;
  /** Plain elements of `<core>` by name, over the defaults. `null` leaves one out. */
  core?: Record<string, string | number | boolean | null>;
  /** Each of the rest is XML: more children of the element that it is named for. */
  acceptors?: string;
  securitySettings?: string;
  addressSettings?: string;
  addresses?: string;
  /** More children of `<core>`. */
  xml?: string;
  retention?: boolean;
}

const defaults = {
  'journal-type': 'NIO',
  'journal-datasync': false,
  'journal-file-size': '10M',
  'journal-min-files': 2,
  'journal-pool-files': 4,
  'journal-buffer-timeout': 200000,
  // A nearly full disk would otherwise block every send.
  'max-disk-usage': -1,
  'critical-analyzer': false,
  'message-counter-enabled': true,
  'message-counter-sample-period': 1000,
  'message-expiry-scan-period': 1000,
};

const permissions = `createNonDurableQueue deleteNonDurableQueue createDurableQueue deleteDurableQueue
  createAddress deleteAddress consume browse send manage`.split(/\s+/);

/** A broker on loopback where the role `amq` may do anything, and one failed delivery makes a dead letter. */
export function brokerXml(settings: BrokerSettings): string {
  const core = Object.entries<unknown>({ name: settings.name, ...defaults, ...settings.core })
    .filter(([, value]) => value !== null)
    .map(([tag, value]) => `<${tag}>${String(value)}</${tag}>`);
  const retention =
    '<journal-retention-directory period="1" unit="DAYS" storage-limit="1G">data/retention</journal-retention-directory>';
  return `<configuration xmlns="urn:activemq"><core xmlns="urn:activemq:core">
${core.join('\n')}
${settings.retention === false ? '' : retention}
<acceptors>
  <acceptor name="main">tcp://127.0.0.1:${settings.port}?securityDomain=activemq</acceptor>
  ${settings.acceptors ?? ''}
</acceptors>
<security-settings>
  <security-setting match="#">${permissions.map((type) => `<permission type="${type}" roles="amq"/>`).join('')}</security-setting>
  ${settings.securitySettings ?? ''}
</security-settings>
<address-settings>
  <address-setting match="#">
    <dead-letter-address>DLQ</dead-letter-address>
    <expiry-address>ExpiryQueue</expiry-address>
    <max-delivery-attempts>1</max-delivery-attempts>
    <message-counter-history-day-limit>7</message-counter-history-day-limit>
    <auto-delete-queues>false</auto-delete-queues>
    <auto-delete-addresses>false</auto-delete-addresses>
  </address-setting>
  ${settings.addressSettings ?? ''}
</address-settings>
<addresses>
  <address name="DLQ"><anycast><queue name="DLQ"/></anycast></address>
  <address name="ExpiryQueue"><anycast><queue name="ExpiryQueue"/></anycast></address>
  ${settings.addresses ?? ''}
</addresses>
${settings.xml ?? ''}
</core></configuration>
`;
}
