/** Keeps the server's copy of the user's documents in step. */

import * as vscode from "vscode";
import { catchUp, fileOf, fromRange, type Notify, type Range } from "./protocol";
import type { DiskStamps } from "./stamps";

const SIZE_LIMIT = 8 << 20;
const PAUSE_MS = 50;

interface Shared {
  document: vscode.TextDocument;
  modified: boolean; // as last sent
  eol: vscode.EndOfLine;
  changes: { range: Range; text: string }[];
  doubts: number; // changes that may be a reload or a first keystroke
}

export class Buffers implements vscode.Disposable {
  private readonly shared = new Map<string, Shared>();
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners = [
    vscode.workspace.onDidOpenTextDocument(() => this.flushSoon()),
    vscode.workspace.onDidCloseTextDocument(() => this.flushSoon()),
    vscode.window.tabGroups.onDidChangeTabs(() => this.flushSoon()),
    vscode.workspace.onDidChangeTextDocument((event) => void this.changed(event)),
    vscode.workspace.onDidSaveTextDocument((document) => this.saved(document)),
  ];

  constructor(
    private readonly notify: Notify,
    private readonly stamps: DiskStamps,
  ) {}

  document(uri: string): vscode.TextDocument | undefined {
    return this.shared.get(uri)?.document;
  }

  /** The URI under which a document is shared, if it is. */
  uriOf(document: vscode.TextDocument): string | undefined {
    const uri = fileOf(document.uri)?.toString();
    return uri && this.document(uri) === document ? uri : undefined;
  }

  /** Sends all that the server has not been told. */
  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const wanted = usersDocuments();
    for (const [uri, { document }] of this.shared) {
      if (wanted.get(uri) !== document) this.close(uri);
    }
    for (const [uri, document] of wanted) {
      const shared = this.shared.get(uri);
      if (shared) this.update(uri, shared);
      else this.open(uri, document);
    }
  }

  resend(): void {
    this.flush();
    for (const [uri, { document }] of this.shared) this.open(uri, document);
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => this.flush(), PAUSE_MS);
  }

  private async changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): Promise<void> {
    if (!fileOf(document.uri)) return;
    this.flushSoon();
    const shared = this.shared.get(this.uriOf(document) ?? "");
    if (!shared) return;
    for (const { range, text } of contentChanges) shared.changes.push({ range: fromRange(range), text });
    if (document.isDirty || !contentChanges.length) return;
    // The first keystroke arrives ahead of the dirty flag. Sent as clean, it would look like an outdated buffer.
    shared.doubts++;
    await catchUp();
    shared.doubts--;
    this.flush();
  }

  private saved(document: vscode.TextDocument): void {
    this.flush();
    const uri = this.uriOf(document);
    if (!uri) return;
    this.notify("textDocument/didSave", { textDocument: { uri } });
    if (document.isDirty) {
      // The user typed during the save, so the text is ahead of the file and not behind it.
      this.close(uri);
      this.open(uri, document, false);
    }
  }

  private open(uri: string, document: vscode.TextDocument, diskChanged = this.stamps.changedOnDisk(document)): void {
    const { languageId, version, isDirty: modified, eol, encoding } = document;
    this.shared.set(uri, { document, modified, eol, changes: [], doubts: 0 });
    this.notify("textDocument/didOpen", {
      textDocument: { uri, languageId, version, text: document.getText() },
      modified,
      encoding,
      diskChanged: modified && diskChanged,
      autoSave: savesItself(document),
    });
  }

  private update(uri: string, shared: Shared): void {
    const { version, isDirty: modified, eol } = shared.document;
    if (shared.doubts && !modified) return;
    const contentChanges = eol === shared.eol ? shared.changes : [{ text: shared.document.getText() }];
    if (!contentChanges.length && modified === shared.modified) return;
    Object.assign(shared, { modified, eol, changes: [] });
    const autoSave = savesItself(shared.document);
    this.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges, modified, autoSave });
  }

  private close(uri: string): void {
    this.shared.delete(uri);
    this.notify("textDocument/didClose", { textDocument: { uri } });
  }
}

/** Other extensions open files out of sight. Those are left out, since agents may read whatever is shared. */
function usersDocuments(): Map<string, vscode.TextDocument> {
  const inTabs = new Set<string>();
  for (const { input } of vscode.window.tabGroups.all.flatMap((group) => group.tabs)) {
    if (input instanceof vscode.TabInputText) inTabs.add(input.uri.toString());
    if (input instanceof vscode.TabInputTextDiff) inTabs.add(input.modified.toString());
  }
  const documents = new Map<string, vscode.TextDocument>();
  for (const document of vscode.workspace.textDocuments) {
    const file = fileOf(document.uri);
    if (file && (document.isDirty || inTabs.has(document.uri.toString())) && length(document) <= SIZE_LIMIT) {
      documents.set(file.toString(), document);
    }
  }
  return documents;
}

function savesItself(document: vscode.TextDocument): boolean {
  return !document.isUntitled && vscode.workspace.getConfiguration("files", document).get("autoSave", "off") !== "off";
}

function length(document: vscode.TextDocument): number {
  return document.offsetAt(new vscode.Position(document.lineCount, 0));
}
