import { inEditorTitle } from '../../engine/commands/menus';
import type { Manifest } from '../../engine/manifest';
import { editAndResend } from './editAndResend';
import { send } from './send';

const isMessageFile = String.raw`resourceFilename =~ /\.(message\.json|messages\.jsonl)$/ && resourceScheme =~ /^(file|vscode-remote)$/`;
const isDraft = 'resourceScheme == queuescope-draft';
/** What Queuescope itself shows in an editor may be cut or masked. */
export const ownScheme = /^queuescope/;
const isUsersText = `!(resourceScheme =~ ${ownScheme})`;
const isSchema = 'resourceExtname == .proto || resourceExtname == .avsc';
const group = '7_queuescope@1';

export const manifest = {
  actions: [send, editAndResend],
  editorCommands: {
    sendToQueue: {
      title: 'Send to Queue…',
      description: 'Sends any file: as one body, or each line as one.',
      menus: [
        { menu: 'explorer/context', group, when: '!explorerResourceIsFolder && !listMultiSelection' },
        { menu: 'editor/context', group, when: `!editorHasSelection && ${isUsersText}` },
      ],
    },
    sendSelectionToQueue: {
      title: 'Send Selection to Queue…',
      description: 'Sends the selected text: as one body, or each line as one.',
      palette: 'editorHasSelection',
      menus: [{ menu: 'editor/context', group, when: `editorHasSelection && ${isUsersText}` }],
    },
    sendFile: { title: 'Send from a File…', description: 'Asks for a message file, and sends it.' },
    sendOpenFile: {
      title: 'Send This Message File',
      description: 'Sends the open message file.',
      icon: 'send',
      palette: isMessageFile,
      keybinding: {
        key: 'ctrl+alt+enter',
        mac: 'cmd+alt+enter',
        when: `editorTextFocus && !findWidgetVisible && ${isMessageFile}`,
      },
    },
    sendOpenFileRepeatedly: {
      title: 'Send This Message File N Times…',
      description: 'Sends the open message file repeatedly.',
      palette: isMessageFile,
    },
    previewOpenFile: {
      title: 'Preview Route of This Message',
      description: 'Shows where the open message would go.',
      palette: isMessageFile,
    },
    newMessageFromSchema: {
      title: 'New Message from Schema…',
      description: 'Writes a message file with the fields of a Protobuf or Avro type.',
      menus: [
        { menu: 'explorer/context', group, when: isSchema },
        { menu: 'editor/context', group, when: isSchema },
      ],
    },
    saveAsFixture: { title: 'Save as Fixture…', description: 'Saves a message as a message file.' },
    unmaskFixture: {
      title: 'Use the Real Values…',
      description: "Puts the real values in place of a fixture's masked ones.",
      unlisted: true,
    },
    resendDraft: {
      title: 'Resend the Edited Message…',
      description: 'Sends the open draft.',
      icon: 'send',
      palette: isDraft,
      menus: [inEditorTitle('navigation@1', isDraft)],
      keybinding: { key: 'ctrl+enter', mac: 'cmd+enter', when: `editorTextFocus && ${isDraft}` },
    },
    changeDraftTarget: {
      title: 'Choose Where the Edited Message Goes…',
      description: "Changes the open draft's target queue.",
      palette: isDraft,
    },
    toggleDraftRemoval: {
      title: 'Keep or Remove the Original Message',
      description: 'Switches whether the resend removes the original.',
      palette: isDraft,
    },
    showDraftChanges: {
      title: 'Show Changes to the Message',
      description: 'Compares the open draft with its original.',
      icon: 'diff',
      palette: isDraft,
      menus: [inEditorTitle('navigation@2', `${isDraft} && !isInDiffEditor`)],
    },
  },
  contributes: {
    languages: [{ id: 'jsonc', filenamePatterns: ['*.message.json'] }],
    jsonValidation: [
      { fileMatch: ['*.message.json', '*.messages.jsonl'], url: './media/schemas/messages.schema.json' },
    ],
  },
} satisfies Manifest;
