/** Underlines the whole of an unlikely phrase. VS Code underlines only the first two letters of a hint. */
import * as vscode from "vscode";

function isPhraseHint({ source, code, severity }: vscode.Diagnostic): boolean {
  const codeValue = typeof code === "object" ? code.value : code;
  return source === "ngram-ls" && codeValue === "unlikely-phrase" && severity === vscode.DiagnosticSeverity.Hint;
}

export function registerPhraseDecorations(): vscode.Disposable {
  const decorationType = vscode.window.createTextEditorDecorationType({
    borderStyle: "dotted",
    borderWidth: "0 0 2px 0",
    borderColor: new vscode.ThemeColor("ngramLs.unlikelyPhrase"),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  const updateEditors = () => {
    for (const editor of vscode.window.visibleTextEditors) {
      const diagnostics = vscode.languages.getDiagnostics(editor.document.uri).filter(isPhraseHint);
      editor.setDecorations(
        decorationType,
        diagnostics.map((diagnostic) => diagnostic.range),
      );
    }
  };
  return vscode.Disposable.from(
    decorationType,
    vscode.languages.onDidChangeDiagnostics(updateEditors),
    vscode.window.onDidChangeVisibleTextEditors(updateEditors),
  );
}
