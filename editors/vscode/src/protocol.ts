/** LSP's values, and VS Code's. Both count lines from 0 and columns in UTF-16 units. */

import * as path from "node:path";
import * as vscode from "vscode";

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export type Notify = (method: string, params: unknown) => void;

export function fromPosition({ line, character }: vscode.Position): Position {
  return { line, character };
}

export function fromRange({ start, end }: vscode.Range): Range {
  return { start: fromPosition(start), end: fromPosition(end) };
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** Labels take `$(name)` for an icon. */
export function plainLabel(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** The file that a document is, or will be once saved, as after `code new.py`. */
export function fileOf(uri: vscode.Uri): vscode.Uri | undefined {
  if (uri.scheme === "file") return uri;
  return uri.scheme === "untitled" && path.isAbsolute(uri.fsPath) ? vscode.Uri.file(uri.fsPath) : undefined;
}

/**
 * Extensions run in a process of their own, and hear of the user's typing a little later. The window's messages keep
 * their order, so when it has answered, all that happened before the question has arrived.
 */
export async function catchUp(): Promise<void> {
  await vscode.commands.executeCommand("noop");
}
