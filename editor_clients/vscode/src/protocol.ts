/** The server's extensions to LSP. See docs/development/protocol.md. */
import {
  type InlineCompletionParams,
  InlineCompletionRequest,
  type Location,
  NotificationType,
  type Range,
  RequestType,
  type TextDocumentIdentifier,
} from "vscode-languageclient/node";

export interface PerplexityReport {
  perplexity: number | null;
  tokens: number;
  explanation: string;
}

export interface DocumentStatus extends PerplexityReport {
  uri: string;
  /** The effective settings, which include those of ngram-ls.toml. */
  suggest?: boolean;
  check?: boolean;
}

export interface NeuralModelStatus {
  state: "unsupported" | "not-installed" | "disabled" | "unloaded" | "loading" | "running" | "failed";
  description: string;
  /** The size of the files that are not installed, or 0 if no download may be offered. */
  downloadBytes: number;
}

export interface ContinuationList {
  items: { insertText: string }[];
  isIncomplete?: boolean;
}

/** A location, with the plain text at it and on either side. */
export interface Match extends Location {
  before: string;
  text: string;
  after: string;
}

export interface SearchResult {
  matches: Match[];
  matchCount: number;
  phrases: { text: string; count: number }[];
  predictions: { text: string; probability: number }[];
}

interface RevisionResult {
  sections: { title: string; entries: { text: string; detail: string; locations: Match[] }[] }[];
}

interface SurprisalResult {
  version: number;
  spans: { range: Range; level: number }[];
}

interface DocumentParams {
  textDocument: TextDocumentIdentifier;
}

/** `textDocument` selects the workspace folder. */
type WorkspaceParams = Partial<DocumentParams>;
type RangeParams = DocumentParams & { range?: Range };
type SearchParams = WorkspaceParams & { query: string };
type WordListParams = WorkspaceParams & { personal: boolean };
export type RevisionRequest = RequestType<DocumentParams, RevisionResult, void>;

export const STATUS_NOTIFICATION = new NotificationType<DocumentStatus>("ngram/status");
export const PERPLEXITY_REQUEST = new RequestType<RangeParams, PerplexityReport, void>("ngram/perplexity");
export const SURPRISAL_REQUEST = new RequestType<RangeParams, SurprisalResult, void>("ngram/surprisal");
export const WORD_LIST_REQUEST = new RequestType<WordListParams, { uri: string }, void>("ngram/wordList");
export const NEURAL_MODEL_REQUEST = new RequestType<WorkspaceParams, NeuralModelStatus, void>("ngram/neuralModel");
export const SEARCH_REQUEST = new RequestType<SearchParams, SearchResult, void>("ngram/search");
export const REPETITION_REQUEST: RevisionRequest = new RequestType("ngram/repetition");
export const UNLIKELY_PHRASES_REQUEST: RevisionRequest = new RequestType("ngram/unlikelyPhrases");
export const CONTINUATION_REQUEST = new RequestType<InlineCompletionParams, ContinuationList, void>(
  InlineCompletionRequest.method,
);
