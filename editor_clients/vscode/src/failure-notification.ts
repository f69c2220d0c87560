/**
 * The one notification that says why the server is not running.
 *
 * It is a progress notification, because an extension can update or close no other kind. Warnings would accumulate
 * while a path is being typed, and remain after recovery.
 */
import * as vscode from "vscode";
import { escapeLinks } from "./notifications";

const REMEDY_LINKS = [
  "[Open Setting](command:ngram-ls.openServerSetting)",
  "[Show Log](command:ngram-ls.showLog)",
  "[Try Again](command:ngram-ls.restart)",
].join(" · ");

export class FailureNotification {
  private progress: vscode.Progress<{ message: string; increment: number }> | undefined;
  private resolveTask: (() => void) | undefined;

  /** Shows `message`, in place of the previous one if that is still open. */
  show(message: string): void {
    if (!this.progress) {
      const options = { location: vscode.ProgressLocation.Notification, title: "ngram-ls", cancellable: true };
      void vscode.window.withProgress(options, (progress, token) => {
        this.progress = progress;
        token.onCancellationRequested(() => this.close());
        return new Promise<void>((resolve) => {
          this.resolveTask = resolve;
        });
      });
    }
    // An increment stops the progress bar's animation.
    this.progress?.report({ message: `${escapeLinks(message)} ${REMEDY_LINKS}`, increment: 0 });
  }

  close(): void {
    this.resolveTask?.();
    this.progress = undefined;
  }
}
