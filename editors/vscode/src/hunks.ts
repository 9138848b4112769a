/** Agents' hunks in the open documents: decorations, lenses, and the last accepted text. */

import * as vscode from "vscode";
import { plainLabel } from "./protocol";

const ACCEPTED = "deskmate-accepted";

export interface Hunk {
  id: string;
  kind: "change" | "created" | "deleted" | "moved";
  start: number;
  end: number;
  removed: string[];
  removedCount: number;
  authors: string[];
  from?: string;
}

const color = (id: string) => new vscode.ThemeColor(id);

/** Decorations and lenses follow typing by themselves, until the server sends new places. */
export class HunkMarks implements vscode.CodeLensProvider, vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly hunks = new Map<string, Hunk[]>();
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  private readonly acceptedChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  readonly onDidChange = this.acceptedChanged.event;
  private readonly written = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: color("diffEditor.insertedLineBackground"),
    overviewRulerColor: color("editorOverviewRuler.addedForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  private readonly removedAbove = removal("2px 0 0 0");
  private readonly removedBelow = removal("0 0 2px 0");
  private readonly parts = [
    this.written,
    this.removedAbove,
    this.removedBelow,
    vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: "untitled" }], this),
    vscode.workspace.registerTextDocumentContentProvider(ACCEPTED, this),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.hunks.delete(uri.toString())),
    vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach((editor) => this.decorate(editor))),
  ];

  draw(uri: vscode.Uri, hunks: Hunk[]): void {
    if (this.hunks.get(uri.toString()) !== hunks) this.lensesChanged.fire(); // a click on a replaced lens is lost
    this.hunks.set(uri.toString(), hunks);
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document.uri.toString() === uri.toString()) this.decorate(editor);
    }
    this.acceptedChanged.fire(acceptedUri(uri));
  }

  clear(): void {
    for (const uri of this.hunks.keys()) this.draw(vscode.Uri.parse(uri), []);
  }

  /** In the diff editor, against the last accepted text. */
  async compare(uri: vscode.Uri, line: number): Promise<void> {
    const title = `${uri.path.split("/").at(-1)} (accepted ↔ now)`;
    const selection = new vscode.Range(line, 0, line, 0);
    await vscode.commands.executeCommand("vscode.diff", acceptedUri(uri), uri, title, { selection });
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return this.of(document).flatMap((hunk) => {
      const line = Math.min(hunk.start, document.lineCount - 1);
      const lens = (title: string, command: string, ...rest: unknown[]) =>
        new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command, arguments: rest });
      return [
        lens("Accept", "deskmate.accept", { hunk }),
        lens("Reject", "deskmate.reject", { hunk }),
        lens(plainLabel(describe(hunk)), hunk.kind === "change" ? "deskmate.compare" : "", { hunk }),
      ];
    });
  }

  provideTextDocumentContent({ query }: vscode.Uri): string {
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === query);
    let lines = document?.getText().split(/\r?\n/) ?? [];
    for (const hunk of document ? this.of(document).toReversed() : []) {
      lines = [...lines.slice(0, hunk.start), ...removedLines(hunk), ...lines.slice(hunk.end)];
    }
    return lines.join("\n");
  }

  dispose(): void {
    for (const part of this.parts) part.dispose();
  }

  private of(document: vscode.TextDocument): Hunk[] {
    return this.hunks.get(document.uri.toString()) ?? [];
  }

  private decorate(editor: vscode.TextEditor): void {
    const { document } = editor;
    const changes = this.of(document).filter(({ kind }) => kind === "change");
    const draw = (type: vscode.TextEditorDecorationType, wanted: (hunk: Hunk) => boolean) =>
      editor.setDecorations(
        type,
        changes.filter(wanted).map((hunk) => ({
          range: document.validateRange(new vscode.Range(hunk.start, 0, Math.max(hunk.start, hunk.end - 1), 1 << 30)),
          hoverMessage: hover(hunk),
        })),
      );
    draw(this.written, ({ start, end }) => start < end);
    draw(this.removedAbove, ({ start, end }) => start === end && start < document.lineCount);
    draw(this.removedBelow, ({ start, end }) => start === end && start >= document.lineCount);
  }
}

function removal(borderWidth: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth,
    borderStyle: "solid",
    borderColor: color("editorGutter.deletedBackground"),
    overviewRulerColor: color("editorOverviewRuler.deletedForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
}

function acceptedUri(uri: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: ACCEPTED, path: uri.path, query: uri.toString() });
}

function describe({ kind, authors, from, start, end, removedCount }: Hunk): string {
  const who = authors.join(", ");
  if (kind === "change") return `${who}: +${end - start} -${removedCount}`;
  return kind === "moved" ? `${who} moved this file from ${from}` : `${who} ${kind} this file`;
}

function removedLines({ removed, removedCount }: Hunk): string[] {
  return removedCount > removed.length ? [...removed, `(${removedCount - removed.length} more lines)`] : removed;
}

/** Indented, since text could close a fence. */
function hover(hunk: Hunk): vscode.MarkdownString | undefined {
  if (!hunk.removed.length) return undefined;
  const code = removedLines(hunk).map((line) => `    ${line.replace(/[\r\u2028\u2029]/g, " ")}`);
  return new vscode.MarkdownString(`Removed:\n\n${code.join("\n")}`);
}
