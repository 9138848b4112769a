/** Where the user is looking. */

import * as vscode from "vscode";
import type { Buffers } from "./buffers";
import { Highlight } from "./places";
import { fileOf, fromPosition, fromRange, type Notify, type Position, type Range, toRange } from "./protocol";

interface State {
  uri: string;
  cursor: Position;
  visible: { start: number; end: number } | null;
  selection: { kind: "character" | "block"; ranges: Range[] } | null;
}

export class Focus implements vscode.Disposable {
  private last: vscode.TextEditor | undefined;
  private reported = "";
  private readonly highlight = new Highlight();
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => this.moved()),
    vscode.window.onDidChangeTextEditorSelection(() => this.moved()),
  ];

  constructor(
    private readonly notify: Notify,
    private readonly buffers: Buffers,
  ) {}

  /** Of the file that the user was last in. The buffers must have been flushed. */
  state(): State | null {
    const editor = this.editor();
    const uri = editor && this.buffers.uriOf(editor.document);
    if (!uri) return null;
    const [first, last] = [editor.visibleRanges.at(0), editor.visibleRanges.at(-1)];
    return {
      uri,
      cursor: fromPosition(editor.selection.active),
      visible: first && last ? { start: first.start.line, end: last.end.line } : null,
      selection: selectionIn(editor),
    };
  }

  report(): void {
    this.buffers.flush();
    const state = this.state();
    if (state) this.notify("deskmate/state", state);
  }

  /**
   * The keyboard stays where it is, since the user may be typing to the agent. Nothing is selected, since the next key
   * would replace it and it would pass for the user's own selection.
   */
  async show({ uri, selection }: { uri: string; selection?: Range }): Promise<{ success: boolean }> {
    const options: vscode.TextDocumentShowOptions = {
      preview: false,
      preserveFocus: true,
      selection: selection && toRange({ start: selection.start, end: selection.start }),
      viewColumn: columnForFiles(),
    };
    const shown = this.buffers.document(uri)?.uri ?? vscode.Uri.parse(uri, true);
    this.last = await vscode.window.showTextDocument(shown, options);
    if (selection) this.highlight.show(this.last, toRange(selection));
    this.report();
    return { success: true };
  }

  dispose(): void {
    for (const part of [this.highlight, ...this.listeners]) part.dispose();
  }

  private editor(): vscode.TextEditor | undefined {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    this.last = [activeTextEditor, this.last, ...visibleTextEditors].find(
      (editor) => editor && !editor.document.isClosed && fileOf(editor.document.uri),
    );
    return this.last;
  }

  /** The server asks for the cursor when it needs it. A selection must be sent, since it may be gone by then. */
  private moved(): void {
    const editor = this.editor();
    const now = JSON.stringify(editor ? [editor.document.uri.toString(), selectionIn(editor)] : null);
    if (now !== this.reported) this.report();
    this.reported = now;
  }
}

function selectionIn(editor: vscode.TextEditor): State["selection"] {
  const selected = editor.selections.filter((each) => !each.isEmpty).sort((a, b) => a.start.compareTo(b.start));
  const [first] = selected;
  if (!first) return null;
  const stacked = selected.every(
    ({ isSingleLine, start }, index) =>
      isSingleLine && start.line === first.start.line + index && start.character === first.start.character,
  );
  return { kind: stacked && selected.length > 1 ? "block" : "character", ranges: selected.map(fromRange) };
}

/** Never over a terminal or a chat that has a tab in the editor area. */
function columnForFiles(): vscode.ViewColumn {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const free = [activeTabGroup, ...all].find(
    ({ activeTab: tab }) =>
      !tab || tab.input instanceof vscode.TabInputText || tab.input instanceof vscode.TabInputTextDiff,
  );
  return free?.viewColumn ?? vscode.ViewColumn.Beside;
}
