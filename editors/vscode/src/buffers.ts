/** Keeps the server's copy of the user's documents in step. */

import * as vscode from "vscode";
import { allTabs, catchUp, fileOf, fromRange, type Notify, type Range } from "./protocol";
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
  private readonly unsettled = new Set<Promise<unknown>>();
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

  /** Nothing is sent during an edit, since one that lands too late is taken back, and must never be read. */
  async during<T>(edit: Promise<T>): Promise<T> {
    this.unsettled.add(edit);
    try {
      return await edit;
    } finally {
      this.unsettled.delete(edit);
      this.flush();
    }
  }

  /** Returns when the server has been sent all that happened before the call. */
  async settle(): Promise<void> {
    await catchUp();
    while (this.unsettled.size) await Promise.allSettled(this.unsettled);
    this.flush();
  }

  flush(): void {
    if (!this.unsettled.size) this.send();
  }

  resend(): void {
    this.send();
    for (const [uri, { document }] of this.shared) this.open(uri, document);
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
  }

  /** All that the server has not been told. */
  private send(): void {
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
    this.send();
    const uri = this.uriOf(document);
    if (!uri) return;
    this.notify("textDocument/didSave", { textDocument: { uri } });
    if (isUnsaved(document)) {
      // The user typed during the save, so the text is ahead of the file and not behind it.
      this.close(uri);
      this.open(uri, document, false);
    }
  }

  private open(uri: string, document: vscode.TextDocument, diskChanged = this.stamps.changedOnDisk(document)): void {
    const { languageId, version, eol, encoding } = document;
    const modified = isUnsaved(document);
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
    const { version, eol } = shared.document;
    const modified = isUnsaved(shared.document);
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
  const inTabs = new Set(allTabs().map(uriIn));
  const documents = new Map<string, vscode.TextDocument>();
  for (const document of vscode.workspace.textDocuments) {
    const file = fileOf(document.uri);
    if (file && (document.isDirty || inTabs.has(document.uri.toString())) && length(document) <= SIZE_LIMIT) {
      documents.set(file.toString(), document);
    }
  }
  return documents;
}

/** After a save, extensions are told that the document is clean even if it has changed meanwhile. Its tab knows. */
function isUnsaved(document: vscode.TextDocument): boolean {
  return document.isDirty || allTabs().some((tab) => tab.isDirty && uriIn(tab) === document.uri.toString());
}

function uriIn({ input }: vscode.Tab): string | undefined {
  if (input instanceof vscode.TabInputText) return input.uri.toString();
  return input instanceof vscode.TabInputTextDiff ? input.modified.toString() : undefined;
}

function savesItself(document: vscode.TextDocument): boolean {
  return !document.isUntitled && vscode.workspace.getConfiguration("files", document).get("autoSave", "off") !== "off";
}

function length(document: vscode.TextDocument): number {
  return document.offsetAt(new vscode.Position(document.lineCount, 0));
}
