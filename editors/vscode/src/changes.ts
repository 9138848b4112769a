/** What an agent may do to a document: edit it, save it, move it, and have it reloaded. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Buffers } from "./buffers";
import { holdCursors } from "./cursors";
import { allTabs, catchUp, type Range, toRange } from "./protocol";

const GRACE_MS = 1500; // to finish a change that began in time; the server waits longer
const RELOAD_MS = 1000;

interface Order {
  uri: string;
  version: number;
  deadline: number;
}

interface EditOrder extends Order {
  edits: { range: Range; newText: string }[];
}

type Verdict = { done: true } | { done: false; reason: string };

/** Counts the time that the machine sleeps, so a deadline passes then too. */
export const clock = Date.now;

/** A workspace edit is one undo step, reaches a hidden tab, and checks the version again in the window. */
export function edit(buffers: Buffers, order: EditOrder): Promise<Verdict> {
  return carryOut(buffers, order, async (document) => {
    const before = document.getText();
    const edits = order.edits.map(({ range, newText }) => new vscode.TextEdit(toRange(range), newText));
    const restoreCursors = holdCursors(document, edits);
    if (!(await apply(document, edits))) return "the user typed meanwhile, or it is read-only";
    restoreCursors();
    // The window stalled with the edit on its way, and the agent has been told that it was refused.
    if (clock() > order.deadline + GRACE_MS && document.version === order.version + 1) {
      const all = new vscode.Range(0, 0, document.lineCount, 0);
      if (await apply(document, [new vscode.TextEdit(all, before)])) return "it took too long";
    }
    return undefined;
  });
}

/** VS Code can skip its save actions only for the active tab, and switching tabs would misdirect the user's typing. */
export function save(buffers: Buffers, order: Order): Promise<Verdict> {
  return carryOut(buffers, order, async (document) => {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    if (input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString()) {
      await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
    } else {
      const action = saveAction(document);
      if (action) return `it is not the active tab, so saving it would run ${action}; ask the user to save it`;
      await document.save();
    }
    return document.isDirty ? "it is still unsaved; the editor shows why" : undefined;
  });
}

/** VS Code reloads a clean document by itself, undoably, so this only waits for that. */
export async function reload(buffers: Buffers, { uris }: { uris: string[] }): Promise<object> {
  const end = clock() + RELOAD_MS;
  for (const document of uris.flatMap((uri) => buffers.document(uri) ?? [])) {
    const saved = await savedText(document);
    while (saved !== undefined && !document.isDirty && withLf(document.getText()) !== saved && clock() < end) {
      await sleep(20);
    }
  }
  await buffers.settle();
  return {};
}

/** A tab cannot be renamed, so one for the new name takes its place. One with unsaved text stays. */
export async function follow(buffers: Buffers, { moves }: { moves: { oldUri: string; newUri: string }[] }): Promise<object> {
  await catchUp();
  const targets = new Map(moves.map(({ oldUri, newUri }) => [oldUri, vscode.Uri.parse(newUri, true)]));
  const taken = new Set([...targets.values()].map(String));
  const tabs = allTabs().flatMap((tab) => {
    const old = cleanUriIn(tab);
    const target = targets.get(old);
    return target ? [{ old, target, viewColumn: tab.group.viewColumn, preview: tab.isPreview, background: !tab.isActive }] : [];
  });
  for (const { old, target, ...options } of tabs) {
    const { selection } =
      vscode.window.visibleTextEditors.find(
        ({ document, viewColumn }) => document.uri.toString() === old && viewColumn === options.viewColumn,
      ) ?? {};
    await vscode.commands.executeCommand("vscode.open", target, { ...options, selection, preserveFocus: true });
  }
  const outdated = allTabs().filter((tab) => targets.has(cleanUriIn(tab)) && !taken.has(cleanUriIn(tab)));
  await vscode.window.tabGroups.close(outdated, true);
  buffers.flush();
  return {};
}

function cleanUriIn({ input, isDirty }: vscode.Tab): string {
  return input instanceof vscode.TabInputText && !isDirty ? input.uri.toString() : "";
}

/** `change` gives the reason if it changed nothing. */
async function carryOut(
  buffers: Buffers,
  { uri, version, deadline }: Order,
  change: (document: vscode.TextDocument) => Promise<string | undefined>,
): Promise<Verdict> {
  await catchUp();
  const document = buffers.document(uri);
  let reason: string | undefined;
  if (!document || document.isClosed) reason = "it is no longer open";
  else if (document.version !== version) reason = "the user typed meanwhile";
  else if (clock() > deadline) reason = "the request came too late";
  else reason = await change(document);
  buffers.flush();
  return reason ? { done: false, reason } : { done: true };
}

function apply(document: vscode.TextDocument, edits: vscode.TextEdit[]): Thenable<boolean> {
  const change = new vscode.WorkspaceEdit();
  change.set(document.uri, edits);
  return vscode.workspace.applyEdit(change);
}

/** The name of a setting that would change the document as it is saved. */
function saveAction(document: vscode.TextDocument): string | undefined {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  const actions = Object.values(settings.get<object>("editor.codeActionsOnSave") ?? {});
  if (actions.some((when) => when && when !== "never")) return "editor.codeActionsOnSave";
  return [
    "editor.formatOnSave",
    "files.trimTrailingWhitespace",
    "files.insertFinalNewline",
    "files.trimFinalNewlines",
  ].find((name) => settings.get(name));
}

async function savedText({ uri, encoding }: vscode.TextDocument): Promise<string | undefined> {
  try {
    return withLf(await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { encoding }));
  } catch {
    return undefined; // gone, or no longer text
  }
}

function withLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
