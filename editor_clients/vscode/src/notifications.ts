import * as vscode from "vscode";

const STATUS_MESSAGE_TIMEOUT_MS = 4000;

/** Returns `message` without link syntax: notifications render [text](command:...), and messages quote files. */
export function escapeLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

/** Returns `text` without icon syntax: status bar items and quick picks render $(name), and LaTeX contains it. */
export function escapeIcons(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}

export function showInformation(message: string): void {
  void vscode.window.showInformationMessage(escapeLinks(message));
}

export function showWarning(message: string): void {
  const prefixedMessage = message.startsWith("ngram-ls") ? message : `ngram-ls: ${message}`;
  void vscode.window.showWarningMessage(escapeLinks(prefixedMessage));
}

export function showStatusMessage(message: string): void {
  vscode.window.setStatusBarMessage(escapeIcons(message), STATUS_MESSAGE_TIMEOUT_MS);
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
