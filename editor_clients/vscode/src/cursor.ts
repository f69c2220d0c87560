/** Reads the document at the cursor. */
import * as vscode from "vscode";

export const MAX_PREFIX_LENGTH = 80;

/** Returns up to MAX_PREFIX_LENGTH characters that precede `position` on its line. */
export function getLinePrefix(document: vscode.TextDocument, position: vscode.Position): string {
  const start = position.with({ character: Math.max(0, position.character - MAX_PREFIX_LENGTH) });
  return document.getText(new vscode.Range(start, position));
}

/** The cursor position of the last explicit request. VS Code's providers cannot tell one from an automatic request. */
export class ExplicitRequest {
  private key: string | undefined;

  recordCursor(): void {
    const editor = vscode.window.activeTextEditor;
    this.key = editor && getPositionKey(editor.document, editor.selection.active);
  }

  matchesPosition(document: vscode.TextDocument, position: vscode.Position): boolean {
    return this.key === getPositionKey(document, position);
  }
}

function getPositionKey({ uri, version }: vscode.TextDocument, { line, character }: vscode.Position): string {
  return `${uri} ${version} ${line} ${character}`;
}
