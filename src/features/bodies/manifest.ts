import { inEditorTitle } from '../../engine/commands/menus';
import type { Manifest } from '../../engine/manifest';
import { decodeBody } from './commands';

/** The query of a body's URI names what its tab offers. */
function onBodyTab(offer: string, place: number, icon: string) {
  const when = `resourceScheme == queuescope-body && resource =~ /\\?.*${offer}/`;
  return { icon, palette: when, menus: [inEditorTitle(`navigation@${place}`, when)] };
}

export const manifest = {
  commands: [decodeBody],
  editorCommands: {
    'body.showFormatted': {
      title: 'Show Body Formatted',
      description: 'Indents the open body.',
      ...onBodyTab('formatted', 1, 'json'),
    },
    'body.showAsSent': {
      title: 'Show Body as Sent',
      description: 'Shows the open body as its producer wrote it.',
      ...onBodyTab('sent', 2, 'whole-word'),
    },
    'body.showHex': {
      title: 'Show Body as Hex',
      description: "Shows the open body's bytes.",
      ...onBodyTab('hex', 3, 'file-binary'),
    },
    'body.chooseCharset': {
      title: 'Choose Charset of Body…',
      description: 'Reads the open body in another charset.',
      ...onBodyTab('charset', 4, 'text-size'),
    },
    'body.chooseType': {
      title: 'Choose Type of Body…',
      description: 'Reads the open body as another Protobuf or Avro type.',
      ...onBodyTab('type', 4, 'symbol-class'),
    },
    'body.saveAs': {
      title: 'Save Body As…',
      description: 'Writes the open body to a file.',
      ...onBodyTab('save', 5, 'save-as'),
    },
  },
  contributes: {
    resourceLabelFormatters: [
      { scheme: 'queuescope-body', formatting: { label: '${path}', separator: '/', stripPathStartingSeparator: true } },
    ],
  },
} satisfies Manifest;
