/** Reads the document at the cursor. */
import * as vscode from "vscode";

export const MAX_PREFIX_LENGTH = 80;

/** Returns up to MAX_PREFIX_LENGTH characters that precede `position` on its line. */
export function getLinePrefix(document: vscode.TextDocument, position: vscode.Position): string {
  const start = position.with({ character: Math.max(0, position.character - MAX_PREFIX_LENGTH) });
  return document.getText(new vscode.Range(start, position));
}

/** Returns all of the text that precedes `position` on its line. */
export function getTextBefore(document: vscode.TextDocument, position: vscode.Position): string {
  return document.lineAt(position).text.slice(0, position.character);
}

/** Returns a string that changes when the document is edited or `position` moves. */
export function getPositionKey({ uri, version }: vscode.TextDocument, { line, character }: vscode.Position): string {
  return `${uri} ${version} ${line} ${character}`;
}

export function getCursorKey(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && getPositionKey(editor.document, editor.selection.active);
}

/** The cursor position of the last explicit request. VS Code's providers cannot tell one from an automatic request. */
export class ExplicitRequest {
  private key: string | undefined;

  recordCursor(): void {
    this.key = getCursorKey();
  }

  matchesPosition(document: vscode.TextDocument, position: vscode.Position): boolean {
    return this.key === getPositionKey(document, position);
  }
}
