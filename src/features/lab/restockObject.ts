/** A `Restock` of the sample workspace, as Java's ObjectOutputStream wrote it. */
const serialised = Buffer.from(
  [
    'rO0ABXNyACJjb20uZXhhbXBsZS5zaG9wLndhcmVob3VzZS5SZXN0b2NrAAAAAAAAAAACAAZJAAhxdWFudGl0eUwACG5lZWRlZEJ5dAAVTGphdmEv',
    'dGltZS9Mb2NhbERhdGU7TAADc2t1dAASTGphdmEvbGFuZy9TdHJpbmc7TAAJc3VwcGxpZXJzdAAQTGphdmEvdXRpbC9MaXN0O0wACHVuaXRDb3N0',
    'dAAWTGphdmEvbWF0aC9CaWdEZWNpbWFsO0wAB3VyZ2VuY3l0ACxMY29tL2V4YW1wbGUvc2hvcC93YXJlaG91c2UvUmVzdG9jayRVcmdlbmN5O3hw',
    'AAAAeHNyAA1qYXZhLnRpbWUuU2VylV2EuhsiSLIMAAB4cHcHAwAAB+sDAXh0AAdTS1UtMDAwc3IAEWphdmEudXRpbC5Db2xsU2VyV46rtjobqBED',
    'AAFJAAN0YWd4cAAAAAF3BAAAAAJ0AA1IdWlsYSBUcmFkaW5ndAAMTm9yZGljIFdhcmVzeHNyABRqYXZhLm1hdGguQmlnRGVjaW1hbFTHFVf5gShP',
    'AwACSQAFc2NhbGVMAAZpbnRWYWx0ABZMamF2YS9tYXRoL0JpZ0ludGVnZXI7eHIAEGphdmEubGFuZy5OdW1iZXKGrJUdC5TgiwIAAHhwAAAAAnNy',
    'ABRqYXZhLm1hdGguQmlnSW50ZWdlcoz8nx+pO/sdAwAGSQAIYml0Q291bnRJAAliaXRMZW5ndGhJABNmaXJzdE5vbnplcm9CeXRlTnVtSQAMbG93',
    'ZXN0U2V0Qml0SQAGc2lnbnVtWwAJbWFnbml0dWRldAACW0J4cQB+ABD///////////////7////+AAAAAXVyAAJbQqzzF/gGCFTgAgAAeHAAAAAC',
    'AeB4eH5yACpjb20uZXhhbXBsZS5zaG9wLndhcmVob3VzZS5SZXN0b2NrJFVyZ2VuY3kAAAAAAAAAABIAAHhyAA5qYXZhLmxhbmcuRW51bQAAAAAA',
    'AAAAEgAAeHB0AAZVUkdFTlQ=',
  ].join(''),
  'base64',
);

/** `sku` must have seven characters, like the one that it replaces. */
export function restockObject(sku: string): Buffer {
  const bytes = Buffer.from(serialised);
  bytes.write(sku, bytes.indexOf('SKU-000'));
  return bytes;
}
