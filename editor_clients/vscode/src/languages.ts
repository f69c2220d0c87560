/** Selects the documents that contain prose. The list of languages is `activationEvents` in package.json. */
import * as vscode from "vscode";
import { activationEvents } from "../package.json";
import { getSetting } from "./settings";

export const COMMIT_INPUT_LANGUAGE = "scminput";
export const HTML_LANGUAGE = "html";

const MARKUP_LANGUAGES = activationEvents
  .filter((event) => event.startsWith("onLanguage:"))
  .map((event) => event.replace("onLanguage:", ""))
  .filter((language) => language !== "plaintext" && language !== COMMIT_INPUT_LANGUAGE);
// VS Code assigns "plaintext" to every file of an unknown type. Only these extensions, or none, indicate prose.
const PLAINTEXT_EXTENSIONS = `txt text mkdn mdwn latex rnw snw rest typ adoc asciidoc asc eml org mdx
  qmd rmd`.split(/\s+/);
const SOURCE_LANGUAGES = `shellscript c clojure cmake cpp cuda-cpp csharp css dart dockerfile elixir erlang go groovy
  haskell java javascript javascriptreact julia kotlin lua makefile nix objective-c objective-cpp ocaml perl php
  powershell python r ruby rust scala scss less sql swift terraform toml typescriptreact typescript yaml zig
  bat crystal d elisp elm fortran fsharp gdscript glsl graphql ini lisp matlab nim proto proto3 racket scheme solidity
  svelte systemverilog vb verilog vhdl viml vue`.split(/\s+/);
// A glob can exclude the dot only one character at a time, so each length of name needs its own.
const MAX_EXTENSIONLESS_NAME_LENGTH = 40;
const EXTENSIONLESS_GLOBS = Array.from({ length: MAX_EXTENSIONLESS_NAME_LENGTH }, (_, index) =>
  "[!.]".repeat(index + 1),
);

function toCaseInsensitiveGlob(text: string): string {
  return text.replace(/./g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

export const PROSE_SELECTOR = [
  ...MARKUP_LANGUAGES.map((language) => ({ language, scheme: "file" })),
  ...[...MARKUP_LANGUAGES, "plaintext"].map((language) => ({ language, scheme: "untitled" })),
  {
    language: "plaintext",
    scheme: "file",
    pattern: `**/*.{${PLAINTEXT_EXTENSIONS.map(toCaseInsensitiveGlob).join(",")}}`,
  },
  { language: "plaintext", scheme: "file", pattern: `**/{${EXTENSIONLESS_GLOBS.join(",")}}` },
  { language: "markdown", scheme: "vscode-notebook-cell" },
  { language: COMMIT_INPUT_LANGUAGE, scheme: "vscode-scm" },
];

export function isProse(document: vscode.TextDocument): boolean {
  return vscode.languages.match(PROSE_SELECTOR, document) > 0;
}

/** Returns the selector of all documents that the server gets: prose, and code with prose in it. */
export function getDocumentSelector(): typeof PROSE_SELECTOR {
  const hasSourceCode = getSetting<string[]>("extra-formats")?.includes("source");
  const languages = [HTML_LANGUAGE, ...(hasSourceCode ? SOURCE_LANGUAGES : [])];
  const schemes = ["file", "untitled", "vscode-notebook-cell"];
  return [...PROSE_SELECTOR, ...languages.flatMap((language) => schemes.map((scheme) => ({ language, scheme })))];
}

/** Returns whether the server gets `document`. Unless it also `isProse`, Tab and editor settings are unchanged. */
export function containsProse(document: vscode.TextDocument): boolean {
  return vscode.languages.match(getDocumentSelector(), document) > 0;
}

export function getActiveProseEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && containsProse(editor.document) ? editor : undefined;
}

export function requireProseEditor(): vscode.TextEditor {
  const editor = getActiveProseEditor();
  if (!editor) {
    throw new Error("This command needs an open prose document, such as a Markdown or text file.");
  }
  return editor;
}
