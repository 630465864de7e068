const exportRoot =
  /^\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->)[^])*-->\s*)*<(?:activemq-journal[\s>]|messages>\s*<message\s(?=[^>]*\bpriority=)(?=[^>]*\bexpiration=))/;

/** Whether a file that starts so is from `artemis data exp` or `artemis consumer --data`. It loads no parser. */
export const startsXmlExport = (text: string): boolean => exportRoot.test(text);
