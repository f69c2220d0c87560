/** The optional neural model: its state, the one-time offer, installation and removal. */
import { once } from "node:events";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { getActiveProseEditor } from "./languages";
import { getErrorMessage, showInformation } from "./notifications";
import { NEURAL_MODEL_REQUEST, type NeuralModelStatus } from "./protocol";
import type { Server } from "./server";
import { findServerCommand, spawnCommand, trackLastErrorLine } from "./server-command";
import { getSetting } from "./settings";

/** The command of every suggestion. VS Code runs it when the suggestion is accepted. */
export const RECORD_ACCEPTANCE_COMMAND = { title: "", command: "ngram-ls.recordAcceptance" };

// Enough to show that the user wants suggestions, and reached on the first day.
const ACCEPTANCE_COUNT_BEFORE_OFFER = 20;
const ACCEPTANCE_COUNT_KEY = "acceptanceCount";
// The time that the installer gets to remove its files.
const CANCEL_TIMEOUT_MS = 5000;
const BYTES_PER_MEGABYTE = 1e6;

type Progress = vscode.Progress<{ message: string; increment?: number }>;

interface InstallerUpdate {
  phase: "download" | "prepare" | "done";
  doneBytes: number;
  totalBytes: number;
}

function toMegabytes(byteCount: number): number {
  return Math.round(byteCount / BYTES_PER_MEGABYTE);
}

/** Returns a handler for the installer's output lines, which shows them in `progress`. */
function createProgressHandler(progress: Progress): (line: string) => void {
  let reportedBytes = 0;
  return (line) => {
    const { phase, doneBytes, totalBytes }: InstallerUpdate = JSON.parse(line);
    if (phase === "download") {
      const increment = (100 * (doneBytes - reportedBytes)) / totalBytes;
      progress.report({ message: `${toMegabytes(doneBytes)} of ${toMegabytes(totalBytes)} MB`, increment });
      reportedBytes = doneBytes;
    } else {
      progress.report({ message: "converting it for this computer" });
    }
  };
}

async function offerInstallation(downloadSize: string): Promise<void> {
  const message =
    "With its neural model, ngram-ls predicts more of your words and finds more grammar errors. " +
    `It is a ${downloadSize} download from huggingface.co, and then runs only on this computer.`;
  const button = await vscode.window.showInformationMessage(message, "Download", "No Thanks");
  if (button === "Download") {
    await vscode.commands.executeCommand("ngram-ls.installNeuralModel");
  }
}

export class NeuralModel {
  readonly statusChanged = new vscode.EventEmitter<void>();
  /** Undefined until the server has answered. */
  status: NeuralModelStatus | undefined;
  private isInstalling = false;
  private acceptanceCount = 0;

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {}

  get isInstalled(): boolean {
    return this.status !== undefined && !["not-installed", "unsupported"].includes(this.status.state);
  }

  /** A model that has failed may be damaged, and installing it again repairs it. */
  get isInstallable(): boolean {
    return this.status?.downloadBytes !== 0 || this.status.state === "failed";
  }

  /** Undefined if there is nothing to download, or the server has not answered. */
  get downloadSize(): string | undefined {
    return this.status?.downloadBytes ? `${toMegabytes(this.status.downloadBytes)} MB` : undefined;
  }

  async refreshStatus(): Promise<void> {
    const document = getActiveProseEditor()?.document;
    const textDocument = document && { uri: document.uri.toString() };
    try {
      const status = await this.server.runningClient?.sendRequest(NEURAL_MODEL_REQUEST, { textDocument });
      if (status && !isDeepStrictEqual(status, this.status)) {
        this.status = status;
        void vscode.commands.executeCommand("setContext", "ngram-ls.neuralModelInstalled", this.isInstalled);
        void vscode.commands.executeCommand("setContext", "ngram-ls.neuralModelNotInstallable", !this.isInstallable);
        this.statusChanged.fire();
      }
    } catch (error) {
      this.server.log.debug(getErrorMessage(error));
    }
  }

  /** Counts an accepted suggestion, and offers the model once, at ACCEPTANCE_COUNT_BEFORE_OFFER. */
  recordAcceptance(): void {
    const { downloadSize } = this;
    const isOfferUseful = downloadSize !== undefined && getSetting("neural") && !this.isInstalling;
    // The stored count includes other windows, but it can fall back to an older value while updates are in transit.
    const acceptanceCount = Math.max(this.acceptanceCount, this.state.get(ACCEPTANCE_COUNT_KEY, 0)) + 1;
    if (isOfferUseful && acceptanceCount <= ACCEPTANCE_COUNT_BEFORE_OFFER) {
      this.acceptanceCount = acceptanceCount;
      // Nothing is awaited, because VS Code requests the next ghost text only after this command has returned.
      void this.state.update(ACCEPTANCE_COUNT_KEY, acceptanceCount);
      if (acceptanceCount === ACCEPTANCE_COUNT_BEFORE_OFFER) {
        void offerInstallation(downloadSize);
      }
    }
  }

  async install(): Promise<void> {
    if (this.isInstalling) {
      throw new Error("The neural model is already being installed.");
    }
    this.isInstalling = true;
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing the neural model",
      cancellable: true,
    };
    try {
      const isFinished = await vscode.window.withProgress(options, (progress, token) =>
        this.runCommand(["install", "neural", "--progress", "json"], createProgressHandler(progress), token),
      );
      if (isFinished) {
        showInformation("The neural model is installed.");
      }
    } finally {
      this.isInstalling = false;
    }
  }

  async remove(): Promise<void> {
    await this.runCommand(["uninstall", "neural"], (line) => this.server.log.info(line));
    showInformation("The neural model was removed.");
  }

  /** Runs ngram-ls with `args`. Returns false if `token` cancelled it, and throws an error if it failed. */
  private async runCommand(
    args: string[],
    onOutputLine: (line: string) => void,
    token?: vscode.CancellationToken,
  ): Promise<boolean> {
    const child = spawnCommand(findServerCommand(this.server.extensionDirectory), args);
    const getLastErrorLine = trackLastErrorLine(child);
    createInterface(child.stdout).on("line", onOutputLine);
    child.stdin.on("error", (error) => this.server.log.debug(getErrorMessage(error)));
    token?.onCancellationRequested(() => {
      child.stdin.end("cancel\n");
      setTimeout(() => child.kill("SIGKILL"), CANCEL_TIMEOUT_MS).unref();
    });
    const [status, signal] = await once(child, "close");
    await this.server.ensureStarted();
    await this.refreshStatus();
    if (status !== 0 && !token?.isCancellationRequested) {
      throw new Error(getLastErrorLine() || `"${args.join(" ")}" ended with ${signal ?? `status ${status}`}.`);
    }
    return status === 0;
  }
}
