/**
 * Hides the diagnostics of a notebook's cells while it has no tab.
 *
 * After its tab is closed, VS Code keeps a notebook and its cells open for minutes if any extension has read them.
 */
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

const CELL_SCHEME = "vscode-notebook-cell";

/** A cell's URI has the path of its notebook. */
function hasNotebookTab(cellUri: vscode.Uri): boolean {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.some(({ input }) => {
    if (input instanceof vscode.TabInputNotebookDiff) {
      return input.modified.path === cellUri.path;
    }
    return input instanceof vscode.TabInputNotebook && input.uri.path === cellUri.path;
  });
}

export class NotebookDiagnostics {
  private readonly publishersByUri = new Map<string, () => void>();

  readonly middleware: lsp.Middleware = {
    handleDiagnostics: (uri, diagnostics, next) => {
      if (uri.scheme === CELL_SCHEME && diagnostics.length > 0) {
        const publish = () => next(uri, hasNotebookTab(uri) ? diagnostics : []);
        this.publishersByUri.set(uri.toString(), publish);
        publish();
      } else {
        this.publishersByUri.delete(uri.toString());
        next(uri, diagnostics);
      }
    },
  };

  handleTabChange({ opened, closed }: vscode.TabChangeEvent): void {
    if (opened.length > 0 || closed.length > 0) {
      for (const publish of this.publishersByUri.values()) {
        publish();
      }
    }
  }
}
