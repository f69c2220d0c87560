/**
 * Applies a fix only to the document version that it was computed for.
 *
 * VS Code ignores the version in a code action's edit, and the document can change while the menu is open. Each edit
 * is therefore replaced by a command that compares the versions.
 */
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { showWarning } from "./notifications";

const APPLY_FIX_COMMAND = "ngram-ls.applyFix";

async function applyFix(document: vscode.TextDocument, version: number, edit: vscode.WorkspaceEdit): Promise<void> {
  // applyEdit returns false if the editor has a change that the extension host has not received yet.
  const isApplied = !document.isClosed && document.version === version && (await vscode.workspace.applyEdit(edit));
  if (!isApplied) {
    showWarning("The fix was not applied, because the document changed. Open the quick fixes again.");
  }
}

export const QUICK_FIX_MIDDLEWARE: lsp.Middleware = {
  async provideCodeActions(document, range, context, token, next) {
    const { version } = document;
    const actions = await next(document, range, context, token);
    for (const action of actions ?? []) {
      if ("edit" in action && action.edit) {
        action.command = {
          title: action.title,
          command: APPLY_FIX_COMMAND,
          arguments: [document, version, action.edit],
        };
        action.edit = undefined;
      }
    }
    return actions;
  },
};

export function registerQuickFixCommand(): vscode.Disposable {
  return vscode.commands.registerCommand(APPLY_FIX_COMMAND, applyFix);
}
