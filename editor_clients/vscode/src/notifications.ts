import * as vscode from "vscode";

/** Returns `message` without link syntax: notifications render [text](command:...), and messages quote files. */
function escapeLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

export function showInformation(message: string): void {
  void vscode.window.showInformationMessage(escapeLinks(message));
}

/** Shows `message`, and returns the one of `buttons` that the user presses. */
export function showWarning(message: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showWarningMessage(
    escapeLinks(message.startsWith("ngram-ls") ? message : `ngram-ls: ${message}`),
    ...buttons,
  );
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
