/**
 * Applies the server's correction of a finished word, and shows that it happened.
 *
 * VS Code's own on-type formatting would need `editor.formatOnType`, which also enables other extensions' formatters,
 * and it discards a result if the user has typed on.
 */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { getErrorMessage, showStatusMessage } from "./notifications";
import type { Server } from "./server";

const HIGHLIGHT_DURATION_MS = 1500;
// An attempt fails if a keystroke reaches the editor while the edit is in transit.
const MAX_EDIT_ATTEMPT_COUNT = 5;
const LINE_BREAK_PATTERN = /^\r?\n[ \t]*$/;

/** Returns the character that `event` typed, or undefined for any other change. Enter also inserts indentation. */
function getTypedCharacter({ contentChanges, reason }: vscode.TextDocumentChangeEvent): string | undefined {
  const isUndoOrRedo = reason !== undefined;
  const text = contentChanges.length === 1 && !isUndoOrRedo ? (contentChanges[0]?.text ?? "") : "";
  if (LINE_BREAK_PATTERN.test(text)) {
    return "\n";
  }
  return text.length === 1 ? text : undefined;
}

function isTriggerCharacter(client: lsp.LanguageClient, character: string): boolean {
  const options = client.initializeResult?.capabilities.documentOnTypeFormattingProvider;
  return [options?.firstTriggerCharacter, ...(options?.moreTriggerCharacter ?? [])].includes(character);
}

function highlightRange(editor: vscode.TextEditor, range: vscode.Range): void {
  const decorationType = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("ngramLs.autocorrection"),
    borderRadius: "2px",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  editor.setDecorations(decorationType, [range]);
  setTimeout(() => decorationType.dispose(), HIGHLIGHT_DURATION_MS);
}

/** Applies `edit` as its own undo step, provided that `isApplicable` still holds. */
async function applyCorrection(editor: vscode.TextEditor, edit: vscode.TextEdit, isApplicable: () => boolean) {
  const { range, newText } = edit;
  for (let attempt = 0; attempt < MAX_EDIT_ATTEMPT_COUNT && isApplicable(); attempt++) {
    const originalText = editor.document.getText(range);
    if (await editor.edit((builder) => builder.replace(range, newText))) {
      highlightRange(editor, range.with({ end: range.start.translate(0, newText.length) }));
      showStatusMessage(`Corrected “${originalText}” to “${newText}”. Undo restores it.`);
      return;
    }
  }
}

async function correctFinishedWord(client: lsp.LanguageClient, event: vscode.TextDocumentChangeEvent): Promise<void> {
  const { document } = event;
  const [change] = event.contentChanges;
  const editor = vscode.window.activeTextEditor;
  const character = getTypedCharacter(event);
  if (editor?.document !== document || !change || !character || !isTriggerCharacter(client, character)) {
    return;
  }
  const cursor = document.positionAt(change.rangeOffset + change.text.length);
  const typedRange = new vscode.Range(change.range.start.with({ character: 0 }), cursor);
  const typedText = document.getText(typedRange);
  const edits = await client.sendRequest(lsp.DocumentOnTypeFormattingRequest.type, {
    ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, cursor),
    ch: character,
    options: { tabSize: Number(editor.options.tabSize), insertSpaces: Boolean(editor.options.insertSpaces) },
  });
  if (edits?.[0]) {
    // Text typed after the cursor does not move the word.
    const isApplicable = () => document.getText(typedRange) === typedText;
    await applyCorrection(editor, client.protocol2CodeConverter.asTextEdit(edits[0]), isApplicable);
  }
}

export function createAutocorrectMiddleware(server: Server): lsp.Middleware {
  return {
    didChange(event, next) {
      // Awaiting the notification would let the document advance past `event`. The client preserves the order.
      const notification = next(event);
      // The server decides whether autocorrect is on, since ngram-ls.toml can enable it.
      if (server.runningClient) {
        correctFinishedWord(server.runningClient, event).catch((error) => server.log.warn(getErrorMessage(error)));
      }
      return notification;
    },
  };
}
