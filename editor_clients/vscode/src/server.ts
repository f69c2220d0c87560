/** Starts and restarts the server process, and reports its failures. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { version as extensionVersion } from "../package.json";
import { FailureNotification } from "./failure-notification";
import { getDocumentSelector } from "./languages";
import { getErrorMessage, showInformation, showWarning } from "./notifications";
import { type DocumentStatus, STATUS_NOTIFICATION } from "./protocol";
import { findServerCommand, type ServerCommand } from "./server-command";
import { ServerProcess } from "./server-process";
import { getServerSettings, SECTION } from "./settings";

// The limits of the language client library's own restart policy.
const MAX_CRASH_COUNT = 5;
const CRASH_WINDOW_MINUTES = 3;

export class Server {
  readonly log = vscode.window.createOutputChannel("ngram-ls", { log: true });
  readonly documentChecked = new vscode.EventEmitter<DocumentStatus>();
  /** Fires with the percentage of files processed, and with undefined when training ends. */
  readonly trainingProgressed = new vscode.EventEmitter<number | undefined>();
  readonly stateChanged = new vscode.EventEmitter<void>();
  /** Takes effect at the next start. */
  middleware: lsp.Middleware = {};
  /** Why the server is not running, and the remedy. */
  failureMessage: string | undefined;

  private readonly failureNotification = new FailureNotification();
  private process: ServerProcess | undefined;
  private lastStart: Promise<void> | undefined;
  private lastStop: Promise<unknown> | undefined;
  private crashTimes: number[] = [];
  private lastServerVersion: string | undefined;

  constructor(readonly extensionDirectory: string) {}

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
    return this.lastStart ?? this.restart();
  }

  /** Replaces the process, without waiting for a start that is in progress. */
  restart(): Promise<void> {
    const start: Promise<void> = this.stop().then(() => (this.lastStart === start ? this.start() : this.lastStart));
    this.lastStart = start;
    return start;
  }

  async restartIfStarted(): Promise<void> {
    if (this.lastStart) {
      await this.restart();
    }
  }

  async stop(): Promise<void> {
    const { process } = this;
    this.process = undefined;
    this.lastStop = Promise.all([this.lastStop, process?.stop()]);
    await this.lastStop;
  }

  async sendSettings(): Promise<void> {
    await this.lastStart;
    const settings = { [SECTION]: getServerSettings() };
    await this.runningClient?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }

  /** Shows `failureMessage` with links to the remedies, also if its notification is hidden. */
  showFailure(): void {
    this.failureNotification.close();
    if (this.failureMessage) {
      this.failureNotification.show(this.failureMessage);
    }
  }

  private async start(): Promise<void> {
    this.failureMessage = undefined;
    this.stateChanged.fire();
    try {
      await this.startProcess(findServerCommand(this.extensionDirectory));
    } catch (error) {
      this.reportFailure(getErrorMessage(error));
    }
  }

  /** Throws an error with the cause and the remedy if the process does not start, unless it has been replaced. */
  private async startProcess(command: ServerCommand): Promise<void> {
    let process: ServerProcess | undefined;
    try {
      process = this.createProcess(command);
      this.process = process;
      await process.start((cause) => {
        if (this.process === process) {
          this.handleCrash(cause, command);
        }
      });
      this.failureNotification.close();
      this.checkVersion(process.client, command);
    } catch (error) {
      if (this.process === process) {
        const cause = getErrorMessage(error);
        throw new Error(`The server ${command.executablePath} could not start: ${cause}. ${command.remedy}`);
      }
    }
  }

  /** Warns, once for each version, if the server's differs from the extension's. */
  private checkVersion(client: lsp.LanguageClient, command: ServerCommand): void {
    const version = client.initializeResult?.serverInfo?.version ?? "unknown";
    if (version !== extensionVersion && version !== this.lastServerVersion) {
      showWarning(
        `The server ${command.executablePath} has version ${version} and the extension has ${extensionVersion}, ` +
          "so some features may not work. Install the same version of both.",
      );
    }
    this.lastServerVersion = version;
  }

  private handleCrash(cause: string, command: ServerCommand): void {
    const now = Date.now();
    this.crashTimes = this.crashTimes.filter((time) => now - time < CRASH_WINDOW_MINUTES * 60_000);
    this.crashTimes.push(now);
    if (this.crashTimes.length < MAX_CRASH_COUNT) {
      this.log.warn(`Restarting the server: ${cause}.`);
      void this.restart();
    } else {
      const summary = `The server crashed ${MAX_CRASH_COUNT} times in ${CRASH_WINDOW_MINUTES} minutes`;
      this.reportFailure(`${summary}: ${cause}. ${command.remedy}`);
    }
  }

  private reportFailure(message: string): void {
    this.failureMessage = message;
    this.crashTimes = [];
    this.log.error(message);
    void this.stop();
    this.stateChanged.fire();
    this.failureNotification.show(message);
  }

  private createProcess(command: ServerCommand): ServerProcess {
    const process = new ServerProcess(command, {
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
            this.trainingProgressed.fire(undefined);
          } else {
            this.trainingProgressed.fire(progress.percentage ?? 0);
          }
        },
      },
    });
    process.client.onDidChangeState(() => this.stateChanged.fire());
    process.client.onNotification(STATUS_NOTIFICATION, (status) => this.documentChecked.fire(status));
    process.client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      if (type <= lsp.MessageType.Warning) {
        showWarning(message);
      } else {
        showInformation(message);
      }
    });
    return process;
  }
}
