/** The commands that list, walk, accept and reject agents' edits. The server holds the hunks, and makes the changes. */

import * as vscode from "vscode";
import type { Buffers } from "./buffers";
import { type Hunk, HunkMarks } from "./hunks";
import { type Place, PlaceList } from "./places";
import { type Proposal, Proposals } from "./proposals";
import { catchUp, fileOf, plainLabel, type Range, toRange } from "./protocol";
import type { Connection, Handlers } from "./rpc";

const MESSAGE_MS = 5000;

type Verdict = "accept" | "reject";

interface HunkNews {
  uri: string;
  version: number;
  hunks?: Hunk[];
  removed?: [index: number, lines: string[]][];
}

interface Listed extends Place {
  hunk: Hunk;
}

export class Review implements vscode.Disposable {
  private link: { connection: Connection; buffers: Buffers } | undefined;
  private count = 0;
  private readonly sent = new Map<string, Hunk[]>(); // by URI; the server does not repeat itself
  private readonly marks = new HunkMarks();
  private readonly changes = new PlaceList<Listed>("deskmate.changes");
  private readonly shown = new PlaceList<Place>("deskmate.shown");
  private readonly proposals = new Proposals(() => this.report());
  private readonly item = vscode.window.createStatusBarItem("review", vscode.StatusBarAlignment.Right);

  readonly commands: Record<string, (argument: unknown) => Promise<unknown>> = {
    review: () => this.list(),
    next: () => this.walk(1),
    previous: () => this.walk(-1),
    accept: (clicked) => this.settle("accept", clicked),
    reject: (clicked) => this.settle("reject", clicked),
    acceptAll: () => this.settleAll("accept"),
    rejectAll: () => this.settleAll("reject"),
    compare: (clicked) => this.compare(clicked),
    clearShown: () => this.shown.fill([]),
  };

  readonly handlers: Handlers = {
    "deskmate/hunks": ({ uri, version, hunks: news, removed }: HunkNews) => {
      const hunks = news ?? this.sent.get(uri) ?? [];
      for (const [index, lines] of removed ?? []) Object.assign(hunks[index] ?? {}, { removed: lines });
      this.sent.set(uri, hunks);
      const document = this.link?.buffers.document(uri);
      if (document && (document.version === version || !hunks.length)) this.marks.draw(document.uri, hunks);
      if ((news || removed) && this.count) this.refresh().catch(() => {});
    },
    "deskmate/reviewCount": ({ hunks }: { hunks: number }) => {
      this.count = hunks;
      this.report();
      this.refresh().catch(() => {});
    },
    "deskmate/proposal": (proposal: Proposal) => this.proposals.add(proposal),
    "deskmate/proposalEnded": ({ id, reason }: { id: string; reason: string }) => {
      this.proposals.end(id, !reason);
      if (reason) say(reason);
    },
    "deskmate/showList": async ({ places }: { places: { uri: string; range: Range | null; text: string }[] }) => {
      await this.shown.fill(
        places.map(({ uri, range, text }) => ({ uri: vscode.Uri.parse(uri), range: range ? toRange(range) : undefined, text })),
      );
      await this.shown.reveal(false);
    },
  };

  /** Until the result is disposed of. */
  attach(connection: Connection, buffers: Buffers): vscode.Disposable {
    this.link = { connection, buffers };
    return new vscode.Disposable(() => {
      this.link = undefined;
      this.count = 0;
      this.sent.clear();
      this.marks.clear();
      void this.changes.fill([]);
      for (const { id } of this.proposals.all()) this.proposals.end(id, false);
      this.report();
    });
  }

  dispose(): void {
    for (const part of [this.marks, this.changes, this.shown, this.proposals, this.item]) part.dispose();
  }

  private async ask<T>(method: string, params: object): Promise<T> {
    await this.link?.buffers.settle();
    if (!this.link) throw new Error("the review needs a local server; run Deskmate: Start");
    return this.link.connection.request<T>(`deskmate/${method}`, params);
  }

  private async refresh(): Promise<Listed[]> {
    const { hunks } = await this.ask<{ hunks: (Hunk & { uri: string; summary: string })[] }>("review", {});
    const listed = hunks.map((hunk) => {
      const range = hunk.kind === "change" ? new vscode.Range(hunk.start, 0, hunk.start, 0) : undefined;
      return { uri: vscode.Uri.parse(hunk.uri), range, text: hunk.summary, hunk };
    });
    await this.changes.fill(listed);
    return listed;
  }

  private async list(): Promise<void> {
    const [proposal] = this.proposals.all();
    if (proposal) await this.proposals.show(proposal);
    else if ((await this.refresh()).length) await this.changes.reveal(true);
    else say("nothing to review");
  }

  /** To the nearest hunk in this direction: in this file, else in the next, round the ends of the list. */
  private async walk(direction: 1 | -1): Promise<void> {
    const listed = (await this.refresh()).filter(({ hunk }) => hunk.kind !== "deleted");
    const ordered = direction > 0 ? listed : listed.toReversed();
    const editor = vscode.window.activeTextEditor;
    const here = ({ uri }: Listed) => uri.toString() === editor?.document.uri.toString();
    const ahead = ({ hunk }: Listed) =>
      editor && (Math.min(hunk.start, editor.document.lineCount - 1) - editor.selection.active.line) * direction > 0;
    const found =
      ordered.find((each) => here(each) && ahead(each)) ?? ordered[(ordered.findLastIndex(here) + 1) % ordered.length];
    if (!found) return this.list();
    await vscode.window.showTextDocument(found.uri, { selection: found.range ?? new vscode.Range(0, 0, 0, 0) });
    say(found.text);
  }

  private async compare(clicked: unknown): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor) await this.marks.compare(editor.document.uri, hunkOf(clicked)?.start ?? editor.selection.active.line);
  }

  private async settle(verdict: Verdict, clicked: unknown): Promise<void> {
    await catchUp();
    const [hunk, proposal] = [hunkOf(clicked), this.proposals.at(clicked)];
    if (hunk) return this.send(verdict, { ids: [hunk.id] });
    if (proposal) return this.decide(verdict, proposal);
    if (this.proposals.all().length) return this.list();
    const editor = vscode.window.activeTextEditor;
    const uri = editor && fileOf(editor.document.uri)?.toString();
    if (!uri) throw new Error("put the cursor on a change first");
    const { start, end } = editor.selection;
    return this.send(verdict, { uri, start: start.line, end: Math.max(start.line + 1, end.line + (end.character ? 1 : 0)) });
  }

  private async settleAll(verdict: Verdict): Promise<void> {
    const proposals = this.proposals.all();
    for (const proposal of proposals) await this.decide(verdict, proposal);
    if (!proposals.length) await this.send(verdict, { all: true });
  }

  private async decide(verdict: Verdict, proposal: Proposal): Promise<void> {
    const files = await this.proposals.usersVersions(proposal);
    await this.send("decide", { id: proposal.id, accept: verdict === "accept", files });
  }

  private async send(method: string, params: object): Promise<void> {
    say((await this.ask<{ text: string }>(method, params)).text);
  }

  private report(): void {
    const waiting = this.proposals.all().length;
    this.item.name = "deskmate review";
    this.item.text = waiting ? `$(diff) ${waiting} to approve` : `$(diff) ${this.count} to review`;
    this.item.tooltip = "Review agents' edits";
    this.item.backgroundColor = waiting ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.command = "deskmate.review";
    if (waiting || this.count) this.item.show();
    else this.item.hide();
  }
}

/** From a lens, or from an entry of the list. */
function hunkOf(clicked: unknown): Hunk | undefined {
  return (clicked as { hunk?: Hunk } | undefined)?.hunk;
}

function say(text: string): void {
  vscode.window.setStatusBarMessage(plainLabel(`deskmate: ${text}`), MESSAGE_MS);
}
