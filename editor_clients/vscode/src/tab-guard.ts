/** Makes Tab insert a tab when the user cannot have meant to accept a suggestion. */
import * as vscode from "vscode";
import { getLinePrefix, getTextBefore, MAX_PREFIX_LENGTH } from "./cursor";
import { isProse } from "./languages";

// The minimum time in which a user reads a suggestion and responds to it.
const REACTION_TIME_MS = 200;
// Indentation, an optional list marker and an optional check box. Tab indents after these.
const INDENTATION_PATTERN = /^[\s>]*([-*+.•]+|(\d+|\w|#)[.)]|\\item)?\s*(\[.\]\s*)?$/;
// Excludes \command, @citation, [[link and upper-case abbreviations, which users complete without reading the list.
const PROSE_WORD_PATTERN = /(^|\s)[("“]?\p{L}?[\p{Ll}\d'’-]*[.,:;!?]?$/u;
const FIRST_WORD_PATTERN = /^\s*\S[\p{L}\p{M}\p{N}'’-]*/u;

export function isBeforeFirstWord(document: vscode.TextDocument, position: vscode.Position): boolean {
  return position.character <= MAX_PREFIX_LENGTH && INDENTATION_PATTERN.test(getLinePrefix(document, position));
}

/** Returns the line's text before `position`, in lower case, since a suggestion can change the case of typed text. */
function getComparablePrefix(document: vscode.TextDocument, position: vscode.Position): string {
  return getTextBefore(document, position).toLowerCase();
}

function getFirstWord(text: string): string | undefined {
  return FIRST_WORD_PATTERN.exec(text)?.[0];
}

/** Runs for REACTION_TIME_MS, and calls `onExpire` if it is not stopped before. */
class ReactionTimer {
  private timeout: NodeJS.Timeout | undefined;

  constructor(private readonly onExpire: () => void) {}

  get isRunning(): boolean {
    return this.timeout !== undefined;
  }

  restart(): void {
    this.stop();
    this.timeout = setTimeout(() => {
      this.stop();
      this.onExpire();
    }, REACTION_TIME_MS);
  }

  stop(): void {
    clearTimeout(this.timeout);
    this.timeout = undefined;
  }
}

/**
 * Sets the context key that enables the Tab binding in package.json. While prose is being typed, the key is true until
 * the word that Tab would accept has been visible for REACTION_TIME_MS.
 */
export class TabGuard {
  /** The comparable prefix at the cursor, or undefined if the last edit was not a keystroke in a prose word. */
  private typedPrefix: string | undefined;
  /** The comparable prefix that accepting the visible suggestion would produce. */
  private suggestedPrefix: string | undefined;
  /** Runs after a different word has appeared. */
  private readonly suggestionTimer = new ReactionTimer(() => this.updateContextKey());
  /** Runs after a keystroke that departs from the visible word, until the server's next suggestion. */
  private readonly keystrokeTimer = new ReactionTimer(() => this.updateContextKey());
  private isActive = false;

  handleChange({ document, contentChanges: [change] }: vscode.TextDocumentChangeEvent): void {
    if (!change || !isProse(document)) {
      return;
    }
    const isKeystroke = change.text.length === 1 && change.text !== "\n";
    const cursor = document.validatePosition(change.range.start.translate(0, 1));
    if (!isKeystroke || !PROSE_WORD_PATTERN.test(getLinePrefix(document, cursor))) {
      this.reset();
      return;
    }
    this.typedPrefix = getComparablePrefix(document, cursor);
    if (this.suggestedPrefix === this.typedPrefix || !this.suggestedPrefix?.startsWith(this.typedPrefix)) {
      this.keystrokeTimer.restart();
    }
    this.updateContextKey();
  }

  /** Records that `text`, a list's first item or ghost text, is offered in place of that from `start` to the cursor. */
  handleSuggestion(document: vscode.TextDocument, start: vscode.Position, text: string): void {
    const prefix = getComparablePrefix(document, start);
    const suggestedText = text.toLowerCase();
    const visibleText = this.suggestedPrefix?.startsWith(prefix) ? this.suggestedPrefix.slice(prefix.length) : "";
    const isNewWord = getFirstWord(suggestedText) !== getFirstWord(visibleText);
    // Accepting a word that has been typed in full would only lose the tab.
    if (isNewWord || prefix + suggestedText === this.typedPrefix) {
      this.suggestionTimer.restart();
    }
    // A list's item does not replace the longer ghost text that starts with it.
    if (isNewWord || !visibleText.startsWith(suggestedText)) {
      this.suggestedPrefix = prefix + suggestedText;
    }
    this.keystrokeTimer.stop();
    this.updateContextKey();
  }

  /** Lets Tab accept until the next keystroke. */
  reset(): void {
    this.typedPrefix = undefined;
    this.suggestedPrefix = undefined;
    this.updateContextKey();
  }

  private updateContextKey(): void {
    const isTimerRunning = this.suggestionTimer.isRunning || this.keystrokeTimer.isRunning;
    const isActive = this.typedPrefix !== undefined && isTimerRunning;
    if (isActive !== this.isActive) {
      this.isActive = isActive;
      void vscode.commands.executeCommand("setContext", "ngram-ls.typingThrough", isActive);
    }
  }
}
