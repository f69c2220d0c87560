/** The server's extensions to LSP. See docs/protocol.md. */
import { NotificationType, type Range, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

export interface PerplexityReport {
  perplexity: number | null;
  tokens: number;
  explanation: string;
}

interface RangeParams {
  textDocument: TextDocumentIdentifier;
  range?: Range;
}

interface SurprisalResult {
  version: number;
  spans: { range: Range; level: number }[];
}

interface WordListParams {
  textDocument?: TextDocumentIdentifier;
  personal: boolean;
}

export const STATUS_NOTIFICATION = new NotificationType<PerplexityReport & { uri: string }>("ngram/status");
export const PERPLEXITY_REQUEST = new RequestType<RangeParams, PerplexityReport, void>("ngram/perplexity");
export const SURPRISAL_REQUEST = new RequestType<RangeParams, SurprisalResult, void>("ngram/surprisal");
export const WORD_LIST_REQUEST = new RequestType<WordListParams, { uri: string }, void>("ngram/wordList");
