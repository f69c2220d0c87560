/** Starts and restarts the server process, and reports its failures. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { getDocumentSelector } from "./languages";
import { getErrorMessage, showInformation, showWarning } from "./notifications";
import { type PerplexityReport, STATUS_NOTIFICATION } from "./protocol";
import { findServerPath } from "./server-path";
import { ServerProcess } from "./server-process";
import { getServerSettings, SECTION } from "./settings";

const MAX_CRASH_COUNT = 5;
const CRASH_WINDOW_MINUTES = 3;
const REINSTALL_REMEDY = "Reinstall it with pipx or uv, or give another path in the setting ngram-ls.server.";

export class Server {
  readonly log = vscode.window.createOutputChannel("ngram-ls", { log: true });
  readonly documentChecked = new vscode.EventEmitter<{ uri: vscode.Uri; report: PerplexityReport }>();
  /** Fires with the percentage of files processed, and with undefined when training ends. */
  readonly trainingProgressed = new vscode.EventEmitter<number | undefined>();
  readonly stateChanged = new vscode.EventEmitter<void>();
  /** Why the server is not running, and the remedy. */
  failureMessage: string | undefined;

  private process: ServerProcess | undefined;
  private lastRestart: Promise<void> | undefined;
  private crashTimes: number[] = [];

  constructor(
    readonly extensionDirectory: string,
    private readonly middleware: lsp.Middleware,
  ) {}

  get runningClient(): lsp.LanguageClient | undefined {
    return this.process?.client.isRunning() ? this.process.client : undefined;
  }

  /** Returns the client, after starting the server if necessary. Throws an error if the server is not running. */
  async getClient(): Promise<lsp.LanguageClient> {
    await this.ensureStarted();
    if (!this.runningClient) {
      throw new Error(this.failureMessage ?? "The server is restarting. Try again.");
    }
    return this.runningClient;
  }

  ensureStarted(): Promise<void> {
    return this.lastRestart ?? this.restart();
  }

  restart(): Promise<void> {
    this.lastRestart = Promise.resolve(this.lastRestart)
      .then(() => this.stop())
      .then(() => this.start());
    return this.lastRestart;
  }

  async restartIfStarted(): Promise<void> {
    if (this.lastRestart) {
      await this.restart();
    }
  }

  async stop(): Promise<void> {
    const { process } = this;
    this.process = undefined;
    await process?.stop();
  }

  async sendSettings(): Promise<void> {
    await this.lastRestart;
    const settings = { [SECTION]: getServerSettings() };
    await this.runningClient?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }

  /** Shows `failureMessage` with buttons for the remedies. VS Code replaces an identical open notification. */
  async showFailure(): Promise<void> {
    // In a remote window, a machine setting is on the Remote tab.
    const settingsCommand = `workbench.action.open${vscode.env.remoteName ? "Remote" : ""}Settings`;
    const actions: Record<string, () => unknown> = {
      "Open Setting": () => vscode.commands.executeCommand(settingsCommand, { query: `@id:${SECTION}.server` }),
      "Show Log": () => this.log.show(),
      "Try Again": () => this.restart(),
    };
    const button = this.failureMessage && (await showWarning(this.failureMessage, ...Object.keys(actions)));
    await actions[button ?? ""]?.();
  }

  private async start(): Promise<void> {
    this.failureMessage = undefined;
    try {
      const path = findServerPath(this.extensionDirectory);
      const process = this.createProcess(path);
      this.process = process;
      await process
        .start((cause) => this.process === process && this.handleCrash(cause))
        .catch((error) => {
          throw new Error(`The server ${path} could not start: ${getErrorMessage(error)}. ${REINSTALL_REMEDY}`);
        });
    } catch (error) {
      this.reportFailure(getErrorMessage(error));
    }
  }

  private handleCrash(cause: string): void {
    const now = Date.now();
    this.crashTimes = [...this.crashTimes.filter((time) => now - time < CRASH_WINDOW_MINUTES * 60_000), now];
    if (this.crashTimes.length < MAX_CRASH_COUNT) {
      this.log.warn(`Restarting the server: ${cause}.`);
      void this.restart();
    } else {
      this.reportFailure(
        `The server crashed ${MAX_CRASH_COUNT} times in ${CRASH_WINDOW_MINUTES} minutes: ${cause}. ${REINSTALL_REMEDY}`,
      );
    }
  }

  private reportFailure(message: string): void {
    this.failureMessage = message;
    this.crashTimes = [];
    this.log.error(message);
    void this.stop();
    this.stateChanged.fire();
    void this.showFailure();
  }

  private createProcess(executablePath: string): ServerProcess {
    const process = new ServerProcess(executablePath, {
      documentSelector: getDocumentSelector(),
      initializationOptions: getServerSettings,
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware: {
        ...this.middleware,
        handleWorkDoneProgress: (token, progress, next) => {
          // The status bar item shows the progress. The library needs only the end, to release the token.
          if (progress.kind === "end") {
            next(token, progress);
          }
          this.trainingProgressed.fire(progress.kind === "end" ? undefined : (progress.percentage ?? 0));
        },
      },
    });
    process.client.onDidChangeState(() => this.stateChanged.fire());
    process.client.onNotification(STATUS_NOTIFICATION, (report) =>
      this.documentChecked.fire({ uri: vscode.Uri.parse(report.uri), report }),
    );
    process.client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      (type <= lsp.MessageType.Warning ? showWarning : showInformation)(message);
    });
    return process;
  }
}
