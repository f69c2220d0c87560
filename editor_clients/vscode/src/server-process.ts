/** One server process and its language client. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import * as lsp from "vscode-languageclient/node";
import { getErrorMessage } from "./notifications";
import { SECTION } from "./settings";

const START_TIMEOUT_SECONDS = 60;
const STDERR_TIMEOUT_MS = 1000;
const MAX_STDERR_LENGTH = 300;

/** Logs the library's errors without a notification for each: Server shows a single one that names the cause. */
class LoggingClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class ServerProcess {
  readonly client: lsp.LanguageClient;
  private child: ChildProcessWithoutNullStreams | undefined;
  private stderrTail = "";

  constructor(
    private readonly executablePath: string,
    options: lsp.LanguageClientOptions,
  ) {
    this.client = new LoggingClient(SECTION, "ngram-ls", async () => this.child as ChildProcessWithoutNullStreams, {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true, message: "The connection closed." }),
      },
    });
  }

  /**
   * Starts and initializes the server, and calls `onExit` with the cause when it later exits.
   * Throws an error whose message is the cause if the server does not start.
   */
  async start(onExit: (cause: string) => void): Promise<void> {
    const exitCause = this.waitForExit(await this.spawnChild());
    const startError = await Promise.race([
      // A closed connection is only a symptom, so the exit, which follows it, takes precedence.
      this.client.start().catch((error) => sleep(2 * STDERR_TIMEOUT_MS, getErrorMessage(error))),
      exitCause,
      sleep(START_TIMEOUT_SECONDS * 1000, `it did not respond within ${START_TIMEOUT_SECONDS} seconds`, { ref: false }),
    ]);
    if (startError) {
      throw new Error(startError);
    }
    void exitCause.then(onExit);
  }

  async stop(): Promise<void> {
    await this.client.dispose().catch((error) => this.client.warn(getErrorMessage(error), undefined, false));
    // The server also exits at the end of its input. The signal is for one that has stopped reading.
    this.child?.stdin.end();
    setTimeout(() => this.child?.kill("SIGKILL"), 2 * STDERR_TIMEOUT_MS).unref();
  }

  private async spawnChild(): Promise<ChildProcessWithoutNullStreams> {
    try {
      this.child = spawn(this.executablePath, ["serve"], { cwd: homedir(), windowsHide: true });
      await once(this.child, "spawn");
    } catch (error) {
      // The file exists, so ENOENT refers to the interpreter in its first line.
      const isInterpreterMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
      throw isInterpreterMissing ? new Error("its Python interpreter no longer exists") : error;
    }
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-MAX_STDERR_LENGTH);
    });
    return this.child;
  }

  /** Returns, once `child` has exited, its exit status and the last line of its standard error. */
  private async waitForExit(child: ChildProcessWithoutNullStreams): Promise<string> {
    const [status, signal] = await once(child, "exit");
    if (signal) {
      return `it was terminated by ${signal}`;
    }
    // Worker processes inherit the stream, and may keep it open.
    await Promise.race([finished(child.stderr).catch(() => {}), sleep(STDERR_TIMEOUT_MS)]);
    const lastLine = this.stderrTail.trim().split("\n").at(-1);
    return `it exited with status ${status}${lastLine ? ` (${lastLine})` : ""}`;
  }
}
