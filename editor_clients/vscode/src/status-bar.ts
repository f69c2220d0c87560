/** The status bar item: the training progress, then the perplexity. */
import * as vscode from "vscode";
import { getActiveProseEditor, isProse } from "./languages";
import type { PerplexityReport } from "./protocol";
import type { Server } from "./server";

// Every save starts a short training run, whose progress would make the item flicker.
const PROGRESS_DELAY_MS = 700;
const MAX_DISPLAYED_PERPLEXITY = 1e6;

/** Returns `perplexity` as the server's explanation writes it. Text in an unknown script can score 1e23. */
function formatPerplexity(perplexity: number): string {
  return perplexity <= MAX_DISPLAYED_PERPLEXITY ? Math.round(perplexity).toLocaleString("en-US") : "over a million";
}

export function registerStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 101);
  item.name = "ngram-ls";
  item.command = "ngram-ls.showMenu";
  const reportsByUri = new Map<string, PerplexityReport>();
  let trainingPercentage: number | undefined;
  let trainingStartTime = 0;

  /** Returns the item's text and tooltip for `document`. The tooltip is a string, so it is not parsed as Markdown. */
  function getTextAndTooltip(document: vscode.TextDocument): [string, string] {
    const report = reportsByUri.get(document.uri.toString());
    if (!server.runningClient) {
      return server.failureMessage
        ? ["$(warning) ngram-ls", server.failureMessage]
        : ["$(book) ngram-ls", "The server is not running."];
    }
    if (trainingPercentage !== undefined && Date.now() - trainingStartTime >= PROGRESS_DELAY_MS) {
      return [`$(sync~spin) Learning ${trainingPercentage}%`, "ngram-ls is training on the workspace's documents."];
    }
    return report?.tokens && report.perplexity
      ? [`$(book) Perplexity ${formatPerplexity(report.perplexity)}`, report.explanation]
      : ["$(book) ngram-ls", "There is no prose to measure yet."];
  }

  function updateItem(): void {
    const editor = getActiveProseEditor();
    void vscode.commands.executeCommand(
      "setContext",
      "ngram-ls.inProse",
      editor !== undefined && isProse(editor.document),
    );
    if (editor) {
      [item.text, item.tooltip] = getTextAndTooltip(editor.document);
      item.show();
    } else {
      item.hide();
    }
  }

  updateItem();
  return vscode.Disposable.from(
    item,
    vscode.window.onDidChangeActiveTextEditor(updateItem),
    // A change of language closes and reopens the document.
    vscode.workspace.onDidOpenTextDocument(updateItem),
    vscode.workspace.onDidCloseTextDocument((document) => reportsByUri.delete(document.uri.toString())),
    server.documentChecked.event(({ uri, report }) => {
      reportsByUri.set(uri.toString(), report);
      updateItem();
    }),
    server.trainingProgressed.event((percentage) => {
      if (trainingPercentage === undefined) {
        trainingStartTime = Date.now();
        setTimeout(updateItem, 1.1 * PROGRESS_DELAY_MS);
      }
      trainingPercentage = percentage;
      updateItem();
    }),
    server.stateChanged.event(() => {
      trainingPercentage = undefined;
      updateItem();
    }),
  );
}
