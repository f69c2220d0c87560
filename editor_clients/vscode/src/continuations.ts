/** Requested ghost text that runs to the end of the clause or sentence, with alternatives. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { getCursorKey, getPositionKey, getTextBefore } from "./cursor";
import { getErrorMessage, showStatusMessage } from "./notifications";
import { CONTINUATION_REQUEST, type ContinuationList } from "./protocol";
import type { Server } from "./server";

/** Makes VS Code send an invoked request. It would otherwise keep, or reuse, the ghost text that it is showing. */
async function retriggerGhostText(): Promise<void> {
  await vscode.commands.executeCommand("hideSuggestWidget");
  await vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
  await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
}

interface Continuation {
  positionKey: string;
  start: vscode.Position;
  /** The line's text before `start`. */
  precedingText: string;
  list: ContinuationList;
  /** How often the user has asked for the next alternative. */
  cycleCount: number;
}

/**
 * Returns the alternatives, starting with the selected one.
 * VS Code's own selection among them returns to the first when a word is accepted.
 */
function getRotatedTexts({ list, cycleCount }: Continuation): string[] {
  const texts = list.items.map(({ insertText }) => insertText);
  const selectedIndex = cycleCount % texts.length;
  return [...texts.slice(selectedIndex), ...texts.slice(0, selectedIndex)];
}

function showSelectionMessage({ list, cycleCount }: Continuation): void {
  const itemCount = list.items.length;
  if (itemCount > 0) {
    showStatusMessage(`Continuation ${(cycleCount % itemCount) + 1} of ${itemCount}`);
  } else if (!list.isIncomplete) {
    showStatusMessage("No continuation here");
  }
}

export class Continuations {
  private current: Continuation | undefined;
  /** Cancels the request for the rest of an incomplete list, while that request is pending. */
  private pendingRequest: vscode.CancellationTokenSource | undefined;

  constructor(private readonly server: Server) {}

  /** Shows a continuation at the cursor, or the next alternative if one is visible. */
  async showNext(isGhostTextVisible: boolean): Promise<void> {
    if (isGhostTextVisible && this.current && this.current.positionKey === getCursorKey()) {
      this.current.cycleCount += 1;
    } else {
      this.current = undefined;
    }
    await retriggerGhostText();
  }

  /** Hides the first words of a continuation, and keeps the rest from appearing. */
  async dismiss(): Promise<void> {
    this.current = undefined;
    this.pendingRequest?.cancel();
    this.setPendingRequest(undefined);
    await vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
  }

  async requestItems(
    document: vscode.TextDocument,
    position: vscode.Position,
    token: vscode.CancellationToken,
  ): Promise<vscode.InlineCompletionItem[]> {
    const positionKey = getPositionKey(document, position);
    if (this.current?.positionKey !== positionKey) {
      const precedingText = getTextBefore(document, position);
      const list = await this.requestList(document, position, token);
      this.current = { positionKey, start: position, precedingText, list, cycleCount: 0 };
      if (list.isIncomplete) {
        this.showCompleteList(document, this.current).catch((error) => this.server.log.debug(getErrorMessage(error)));
      }
    }
    showSelectionMessage(this.current);
    const range = new vscode.Range(position, position);
    return getRotatedTexts(this.current).map((text) => new vscode.InlineCompletionItem(text, range));
  }

  /** Returns the alternatives whose beginning has been accepted or typed. They take the place of ordinary ghost text. */
  getPartlyAcceptedItems(document: vscode.TextDocument, position: vscode.Position): vscode.InlineCompletionItem[] {
    if (this.current?.start.line !== position.line || !position.isAfter(this.current.start)) {
      return [];
    }
    const { start, precedingText } = this.current;
    const lineText = getTextBefore(document, position);
    const range = new vscode.Range(start, position);
    return getRotatedTexts(this.current)
      .filter((text) => text.length > position.character - start.character)
      .filter((text) => (precedingText + text).startsWith(lineText))
      .map((text) => new vscode.InlineCompletionItem(text, range));
  }

  private async requestList(
    document: vscode.TextDocument,
    position: vscode.Position,
    token: vscode.CancellationToken,
  ): Promise<ContinuationList> {
    const client = await this.server.getClient();
    const params = {
      ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
      context: { triggerKind: lsp.InlineCompletionTriggerKind.Invoked },
    };
    return client.sendRequest(CONTINUATION_REQUEST, params, token);
  }

  /** Replaces a list that has only the first words. The server answers a repeated request with the whole text. */
  private async showCompleteList(document: vscode.TextDocument, continuation: Continuation): Promise<void> {
    const request = new vscode.CancellationTokenSource();
    this.setPendingRequest(request);
    const list = await this.requestList(document, continuation.start, request.token).finally(() => {
      if (this.pendingRequest === request) {
        this.setPendingRequest(undefined);
      }
    });
    if (this.current === continuation && getCursorKey() === continuation.positionKey) {
      continuation.list = list;
      await retriggerGhostText();
    }
  }

  /** Sets the context key that enables the Escape binding in package.json. VS Code reports no dismissal itself. */
  private setPendingRequest(request: vscode.CancellationTokenSource | undefined): void {
    this.pendingRequest = request;
    void vscode.commands.executeCommand("setContext", "ngram-ls.continuationPending", request !== undefined);
  }
}
