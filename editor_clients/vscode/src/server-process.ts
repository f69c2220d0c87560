/** One server process and its language client. */
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import * as lsp from "vscode-languageclient/node";
import { getErrorMessage } from "./notifications";
import { type ServerCommand, spawnCommand, trackLastErrorLine } from "./server-command";
import { SECTION } from "./settings";

// A first start on a slow disk, or under a virus scanner, can take tens of seconds.
const START_TIMEOUT_SECONDS = 60;
// Worker processes inherit standard error, and may keep it open after the server has exited.
const STDERR_TIMEOUT_MS = 1000;
const EXIT_TIMEOUT_MS = 2000;

class LanguageClient extends lsp.LanguageClient {
  /** Logs the library's errors without a notification for each: Server shows a single one that names the cause. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** Skips on-type formatting, which autocorrect.ts requests. VS Code uses only one such provider for a document. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    const method = "registrationType" in feature ? feature.registrationType.method : undefined;
    if (method !== lsp.DocumentOnTypeFormattingRequest.method) {
      super.registerFeature(feature);
    }
  }
}

export class ServerProcess {
  readonly client: lsp.LanguageClient;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly getLastErrorLine: () => string;

  constructor(command: ServerCommand, options: lsp.LanguageClientOptions) {
    this.child = spawnCommand(command, ["serve"]);
    this.getLastErrorLine = trackLastErrorLine(this.child);
    this.client = new LanguageClient(SECTION, "ngram-ls", async () => this.child, {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true, message: "The connection closed." }),
      },
    });
  }

  /**
   * Initializes the server, and calls `onExit` with the cause when it later exits.
   * Throws an error whose message is the cause if the server does not start.
   */
  async start(onExit: (cause: string) => void): Promise<void> {
    await this.waitForSpawn();
    const exitCause = this.waitForExit();
    const startError = await Promise.race([
      // A closed connection is only a symptom, so the exit, which follows it, takes precedence.
      this.client.start().catch((error) => sleep(EXIT_TIMEOUT_MS, getErrorMessage(error))),
      exitCause,
      sleep(START_TIMEOUT_SECONDS * 1000, `it did not respond within ${START_TIMEOUT_SECONDS} seconds`, { ref: false }),
    ]);
    if (startError) {
      throw new Error(startError);
    }
    void exitCause.then(onExit);
  }

  async stop(): Promise<void> {
    if (!this.client.isRunning()) {
      // The library cannot stop a client that is starting.
      this.child.kill("SIGKILL");
    }
    await this.client.dispose().catch((error) => this.client.warn(getErrorMessage(error), undefined, false));
    // The server also exits at the end of its input. The signal is for one that has stopped reading.
    this.child.stdin.end();
    setTimeout(() => this.child.kill("SIGKILL"), EXIT_TIMEOUT_MS).unref();
  }

  private async waitForSpawn(): Promise<void> {
    try {
      await once(this.child, "spawn");
    } catch (error) {
      // The file exists, so ENOENT refers to the interpreter in its first line.
      const isInterpreterMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
      throw isInterpreterMissing ? new Error("its Python interpreter no longer exists") : error;
    }
  }

  /** Returns, once the process has exited, its exit status and the last line of its standard error. */
  private async waitForExit(): Promise<string> {
    const [status, signal] = await once(this.child, "exit");
    if (signal) {
      return `it was terminated by ${signal}`;
    }
    await Promise.race([finished(this.child.stderr).catch(() => {}), sleep(STDERR_TIMEOUT_MS)]);
    const lastLine = this.getLastErrorLine();
    return lastLine ? `it exited with status ${status} (${lastLine})` : `it exited with status ${status}`;
  }
}
