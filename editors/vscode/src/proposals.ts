/** Edits that wait for the user's approval: a diff tab for each file, whose proposed side can be changed. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { allTabs, catchUp } from "./protocol";

const SCHEME = "deskmate-proposal";
const PAUSE_MS = 800;

interface ProposedFile {
  uri: string;
  name: string;
  kind: string;
  from?: string;
  before: string[];
  after: string[];
  editable: boolean;
}

export interface Proposal {
  id: string;
  author: string;
  files: ProposedFile[];
  more?: number;
}

/** The texts of the diffs. VS Code lets the user change only what a file system holds. */
class Texts implements vscode.FileSystemProvider {
  readonly files = new Map<string, { data: Uint8Array; editable: boolean }>();
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  stat(uri: vscode.Uri): vscode.FileStat {
    const { data, editable } = this.file(uri);
    const permissions = editable ? undefined : vscode.FilePermission.Readonly;
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: data.length, permissions };
  }

  readFile = (uri: vscode.Uri) => this.file(uri).data;
  writeFile = (uri: vscode.Uri, data: Uint8Array) => void (this.file(uri).data = data);
  watch = () => new vscode.Disposable(() => {});
  readDirectory = () => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private file(uri: vscode.Uri) {
    const file = this.files.get(uri.toString());
    if (!file) throw vscode.FileSystemError.FileNotFound("This proposal has ended.");
    return file;
  }
}

export class Proposals implements vscode.Disposable {
  private readonly waiting = new Map<string, Proposal>(); // by the authority of its URIs
  private readonly texts = new Texts();
  private readonly registration = vscode.workspace.registerFileSystemProvider(SCHEME, this.texts, { isCaseSensitive: true });
  private turn = Promise.resolve(); // tabs open and close in order

  constructor(private readonly onChange: () => void) {}

  all(): Proposal[] {
    return [...this.waiting.values()];
  }

  /** The one that a command is about: that of the tab whose button was pressed, or else of the active tab. */
  at(clicked: unknown): Proposal | undefined {
    const uri = clicked instanceof vscode.Uri ? clicked : proposedIn(vscode.window.tabGroups.activeTabGroup.activeTab);
    return uri?.scheme === SCHEME ? this.waiting.get(uri.authority) : undefined;
  }

  add(proposal: Proposal): void {
    const key = randomUUID();
    this.waiting.set(key, proposal);
    for (const [index, file] of proposal.files.entries()) {
      for (const side of ["before", "after"] as const) {
        const data = Buffer.from(textOf(file[side]));
        this.texts.files.set(uriOf(key, index, file, side).toString(), { data, editable: side === "after" && file.editable });
      }
    }
    this.onChange();
    void this.show(proposal, true);
  }

  /** Unasked, it opens beside the user's editor: one that took its place would get the keys too. */
  show(proposal: Proposal, unasked = false): Promise<void> {
    const key = this.keyOf(proposal.id);
    return this.inTurn(async () => {
      const total = proposal.files.length + (proposal.more ?? 0);
      for (const [index, file] of proposal.files.entries()) {
        if (!this.waiting.has(key)) return;
        const what = file.kind === "change" ? "" : file.from ? `, moved from ${file.from}` : `, ${file.kind}`;
        const title = `${total > 1 ? `${index + 1}/${total} ` : ""}${file.name}${what} (${proposal.author} proposes)`;
        const viewColumn = tabsOf(key).at(0)?.group.viewColumn ?? besideActiveGroup();
        const options = { viewColumn, preview: false, preserveFocus: unasked || index > 0, background: index > 0 };
        const [before, after] = [uriOf(key, index, file, "before"), uriOf(key, index, file, "after")];
        await vscode.commands.executeCommand("vscode.diff", before, after, title, options);
      }
    });
  }

  /** The files whose text the user has changed. */
  async usersVersions({ id, files }: Proposal, key = this.keyOf(id)): Promise<{ uri: string; after: string[] }[]> {
    await catchUp();
    const versions = [];
    for (const [index, file] of files.entries()) {
      const document = await vscode.workspace.openTextDocument(uriOf(key, index, file, "after"));
      const text = document.getText();
      if (file.editable && linesOf(text).join("\n") !== linesOf(textOf(file.after)).join("\n")) {
        versions.push({ uri: file.uri, after: linesOf(text) });
      }
    }
    return versions;
  }

  end(id: string, byUser: boolean): void {
    const key = this.keyOf(id);
    const proposal = this.waiting.get(key);
    if (!proposal) return;
    this.waiting.delete(key);
    this.onChange();
    void this.inTurn(async () => {
      const documents = () => vscode.workspace.textDocuments.filter(({ uri }) => uri.authority === key);
      // Keys that are on their way to the diff would land in a real file.
      for (let seen; !byUser && seen !== (seen = documents().map(({ version }) => version).join()); ) await sleep(PAUSE_MS);
      for (const { after } of byUser ? [] : await this.usersVersions(proposal, key)) await keep(after, tabsOf(key).at(0));
      for (const document of documents()) if (document.isDirty) await document.save(); // or closing would ask
      await vscode.window.tabGroups.close(tabsOf(key), !tabsOf(key).some(({ group }) => group.isActive));
      for (const uri of this.texts.files.keys()) if (uri.includes(key)) this.texts.files.delete(uri);
    });
  }

  dispose(): void {
    this.registration.dispose();
  }

  private keyOf(id: string): string {
    return [...this.waiting].find(([, proposal]) => proposal.id === id)?.[0] ?? "ended";
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(work).catch(console.error));
  }
}

/** What the user wrote in a diff that has ended without their verdict stays, as an untitled file in its place. */
async function keep(lines: string[], diff: vscode.Tab | undefined): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ content: textOf(lines) });
  await vscode.window.showTextDocument(document, { viewColumn: diff?.group.viewColumn, preserveFocus: true, preview: false });
}

/** A column given by its number would become the active one, and Save would no longer mean the user's file. */
function besideActiveGroup(): vscode.ViewColumn {
  const { activeTabGroup } = vscode.window.tabGroups;
  return activeTabGroup.activeTab ? vscode.ViewColumn.Beside : activeTabGroup.viewColumn;
}

function uriOf(key: string, index: number, { name }: ProposedFile, side: "before" | "after"): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, authority: key, path: `/${name.replace(/^\/+/, "")}`, query: `${side}${index}` });
}

function proposedIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputTextDiff ? tab.input.modified : undefined;
}

function tabsOf(key: string): vscode.Tab[] {
  return allTabs().filter((tab) => proposedIn(tab)?.authority === key);
}

function textOf(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}
