/** Lists of places in the Explorer, and the highlight of one that an agent has shown. */

import * as vscode from "vscode";
import { plainLabel } from "./protocol";

export interface Place {
  uri: vscode.Uri;
  range?: vscode.Range;
  text: string;
}

/** A view that is there only while it has entries, and takes the keyboard only when the user asks for it. */
export class PlaceList<T extends Place> implements vscode.TreeDataProvider<T>, vscode.Disposable {
  private places: T[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree: vscode.TreeView<T>;

  constructor(private readonly view: string) {
    this.tree = vscode.window.createTreeView(view, { treeDataProvider: this });
  }

  async fill(places: T[]): Promise<void> {
    this.places = places;
    this.changed.fire();
    await vscode.commands.executeCommand("setContext", `${this.view}.filled`, places.length > 0);
  }

  /** The Explorer starts an extension's view collapsed. */
  async reveal(focus: boolean): Promise<void> {
    const [first] = this.places;
    if (first) await this.tree.reveal(first, { focus, select: false });
  }

  getParent(): undefined {
    return undefined;
  }

  getChildren(parent?: T): T[] {
    return parent ? [] : this.places;
  }

  getTreeItem({ uri, range, text }: T): vscode.TreeItem {
    const name = uri.path.split("/").at(-1) + (range ? `:${range.start.line + 1}` : "");
    const options = { selection: range && new vscode.Range(range.start, range.start) };
    return {
      label: plainLabel(name),
      description: text,
      resourceUri: uri,
      iconPath: vscode.ThemeIcon.File,
      tooltip: `${vscode.workspace.asRelativePath(uri)}\n${text}`,
      command: { title: "Open", command: "vscode.open", arguments: [uri, options] },
    };
  }

  dispose(): void {
    this.tree.dispose();
  }
}

/** Lasts until the user types or selects there, or the cursor leaves its lines. */
export class Highlight implements vscode.Disposable {
  private shown: { editor: vscode.TextEditor; range: vscode.Range } | undefined;
  private readonly type = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.symbolHighlightBackground"),
  });
  private readonly listeners = [
    vscode.workspace.onDidChangeTextDocument(({ document }) => document === this.shown?.editor.document && this.clear()),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      const { selection } = textEditor;
      if (textEditor !== this.shown?.editor) return;
      if (!selection.isEmpty || !this.shown.range.contains(selection.active.with({ character: 0 }))) this.clear();
    }),
  ];

  show(editor: vscode.TextEditor, { start, end }: vscode.Range): void {
    this.clear();
    const last = Math.max(start.line, end.character ? end.line : end.line - 1);
    this.shown = { editor, range: new vscode.Range(start.line, 0, last, 0) };
    editor.setDecorations(this.type, [this.shown.range]);
  }

  dispose(): void {
    for (const part of [this.type, ...this.listeners]) part.dispose();
  }

  private clear(): void {
    this.shown?.editor.setDecorations(this.type, []);
    this.shown = undefined;
  }
}
