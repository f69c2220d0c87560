/** The status bar item: the server's state, the perplexity, the neural model, and the features that are off. */
import * as vscode from "vscode";
import { getActiveProseEditor, isProse } from "./languages";
import type { NeuralModel } from "./neural-model";
import type { DocumentStatus, NeuralModelStatus } from "./protocol";
import type { Server } from "./server";
import { getSetting, SECTION } from "./settings";

// Every save starts a short training run, whose progress would make the item flicker.
const PROGRESS_DELAY_MS = 700;
// Text in an unknown script can score 1e23.
const MAX_DISPLAYED_PERPLEXITY = 1e6;
const FEATURE_NAMES = { suggest: "Suggestions", check: "Checking" } as const;

/** A part of the item. The tooltip is a string, so it is not parsed as Markdown. */
interface Segment {
  text?: string;
  tooltip: string;
}

/** Returns `perplexity` as the server's explanation writes it. */
function formatPerplexity(perplexity: number): string {
  return perplexity <= MAX_DISPLAYED_PERPLEXITY ? Math.round(perplexity).toLocaleString("en-US") : "over a million";
}

function describePerplexity(status: DocumentStatus | undefined): Segment {
  if (!status) {
    return { text: "$(book) ngram-ls", tooltip: "Reading the document." };
  }
  if (!status.tokens || !status.perplexity) {
    return { text: "$(book) ngram-ls", tooltip: "There is no prose to measure yet." };
  }
  return { text: `$(book) Perplexity ${formatPerplexity(status.perplexity)}`, tooltip: status.explanation };
}

function describeNeuralModel({ state, description }: NeuralModelStatus): Segment {
  switch (state) {
    case "unloaded":
    case "loading":
    case "running":
      return { text: "Neural", tooltip: "The neural model is in use." };
    case "not-installed":
      return { tooltip: "The neural model is not installed. Click to find it in the menu." };
    default:
      return { tooltip: `Suggestions come from the ${description}.` };
  }
}

function describeDisabledFeatures(status: DocumentStatus | undefined): Segment[] {
  const segments = [];
  for (const key of ["suggest", "check"] as const) {
    const text = `${FEATURE_NAMES[key]} off`;
    if (getSetting(key) === false) {
      segments.push({ text, tooltip: `${text}. Click to find the toggle in the menu.` });
    } else if (status?.[key] === false) {
      segments.push({ text, tooltip: `${text}, in ngram-ls.toml.` });
    }
  }
  return segments;
}

class StatusBar {
  readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 101);
  readonly statusByUri = new Map<string, DocumentStatus>();
  private training: { percentage: number; isVisible: boolean } | undefined;

  constructor(
    private readonly server: Server,
    private readonly neuralModel: NeuralModel,
  ) {
    this.item.name = "ngram-ls";
  }

  /** `percentage` is undefined when no training is in progress. */
  setTrainingProgress(percentage: number | undefined): void {
    if (percentage === undefined) {
      this.training = undefined;
    } else if (this.training) {
      this.training.percentage = percentage;
    } else {
      const training = { percentage, isVisible: false };
      this.training = training;
      setTimeout(() => {
        training.isVisible = true;
        this.updateItem();
      }, PROGRESS_DELAY_MS);
    }
    this.updateItem();
  }

  updateItem(): void {
    const { item } = this;
    const document = getActiveProseEditor()?.document;
    void vscode.commands.executeCommand("setContext", "ngram-ls.inProse", document !== undefined && isProse(document));
    if (!document) {
      item.hide();
      return;
    }
    const segments = this.getSegments(this.statusByUri.get(document.uri.toString()));
    const hasFailed = this.server.failureMessage !== undefined;
    item.text = segments.flatMap(({ text }) => text ?? []).join(" · ");
    item.tooltip = segments.map(({ tooltip }) => tooltip).join("\n\n");
    item.command = hasFailed ? "ngram-ls.showFailure" : "ngram-ls.showMenu";
    item.backgroundColor = hasFailed ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  }

  private getSegments(status: DocumentStatus | undefined): Segment[] {
    if (this.server.failureMessage) {
      return [{ text: "$(warning) ngram-ls", tooltip: this.server.failureMessage }];
    }
    if (!this.server.runningClient) {
      return [{ text: "$(loading~spin) ngram-ls", tooltip: "The server is starting." }];
    }
    if (this.training?.isVisible) {
      const text = `$(sync~spin) Learning ${this.training.percentage}%`;
      return [{ text, tooltip: "ngram-ls is training on the workspace's documents." }];
    }
    const segments = [describePerplexity(status)];
    if (this.neuralModel.status) {
      segments.push(describeNeuralModel(this.neuralModel.status));
    }
    return [...segments, ...describeDisabledFeatures(status)];
  }
}

export function registerStatusBar(server: Server, neuralModel: NeuralModel): vscode.Disposable {
  const statusBar = new StatusBar(server, neuralModel);
  const updateItem = () => statusBar.updateItem();
  updateItem();
  return vscode.Disposable.from(
    statusBar.item,
    vscode.window.onDidChangeActiveTextEditor(updateItem),
    // A change of language closes and reopens the document.
    vscode.workspace.onDidOpenTextDocument(updateItem),
    vscode.workspace.onDidCloseTextDocument((document) => statusBar.statusByUri.delete(document.uri.toString())),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(SECTION)) {
        updateItem();
      }
    }),
    neuralModel.statusChanged.event(updateItem),
    server.documentChecked.event((status) => {
      statusBar.statusByUri.set(vscode.Uri.parse(status.uri).toString(), status);
      updateItem();
    }),
    server.trainingProgressed.event((percentage) => statusBar.setTrainingProgress(percentage)),
    server.stateChanged.event(() => statusBar.setTrainingProgress(undefined)),
  );
}
