"use strict";
var __createBinding = (this && this.__createBinding) || (Object.create ? (function(o, m, k, k2) {
    if (k2 === undefined) k2 = k;
    var desc = Object.getOwnPropertyDescriptor(m, k);
    if (!desc || ("get" in desc ? !m.__esModule : desc.writable || desc.configurable)) {
      desc = { enumerable: true, get: function() { return m[k]; } };
    }
    Object.defineProperty(o, k2, desc);
}) : (function(o, m, k, k2) {
    if (k2 === undefined) k2 = k;
    o[k2] = m[k];
}));
var __setModuleDefault = (this && this.__setModuleDefault) || (Object.create ? (function(o, v) {
    Object.defineProperty(o, "default", { enumerable: true, value: v });
}) : function(o, v) {
    o["default"] = v;
});
var __importStar = (this && this.__importStar) || (function () {
    var ownKeys = function(o) {
        ownKeys = Object.getOwnPropertyNames || function (o) {
            var ar = [];
            for (var k in o) if (Object.prototype.hasOwnProperty.call(o, k)) ar[ar.length] = k;
            return ar;
        };
        return ownKeys(o);
    };
    return function (mod) {
        if (mod && mod.__esModule) return mod;
        var result = {};
        if (mod != null) for (var k = ownKeys(mod), i = 0; i < k.length; i++) if (k[i] !== "default") __createBinding(result, mod, k[i]);
        __setModuleDefault(result, mod);
        return result;
    };
})();
Object.defineProperty(exports, "__esModule", { value: true });
exports.Review = void 0;
const vscode = __importStar(require("vscode"));
const hunks_1 = require("./hunks");
const places_1 = require("./places");
const proposals_1 = require("./proposals");
const protocol_1 = require("./protocol");
const MESSAGE_MS = 5000;
class Review {
    link;
    count = 0;
    sent = new Map();
    marks = new hunks_1.HunkMarks();
    changes = new places_1.PlaceList("deskmate.changes");
    shown = new places_1.PlaceList("deskmate.shown");
    proposals = new proposals_1.Proposals(() => this.report());
    item = vscode.window.createStatusBarItem("review", vscode.StatusBarAlignment.Right);
    commands = {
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
    handlers = {
        "deskmate/hunks": ({ uri, version, hunks: news, removed }) => {
            const hunks = news ?? this.sent.get(uri) ?? [];
            for (const [index, lines] of removed ?? [])
                Object.assign(hunks[index] ?? {}, { removed: lines });
            this.sent.set(uri, hunks);
            const document = this.link?.buffers.document(uri);
            if (document && (document.version === version || !hunks.length))
                this.marks.draw(document.uri, hunks);
            if ((news || removed) && this.count)
                this.refresh().catch(() => { });
        },
        "deskmate/reviewCount": ({ hunks }) => {
            this.count = hunks;
            this.report();
            this.refresh().catch(() => { });
        },
        "deskmate/proposal": (proposal) => this.proposals.add(proposal),
        "deskmate/proposalEnded": ({ id, reason }) => {
            this.proposals.end(id, !reason);
            if (reason)
                say(reason);
        },
        "deskmate/showList": async ({ places }) => {
            await this.shown.fill(places.map(({ uri, range, text }) => ({ uri: vscode.Uri.parse(uri), range: range ? (0, protocol_1.toRange)(range) : undefined, text })));
            await this.shown.reveal(false);
        },
    };
    attach(connection, buffers) {
        this.link = { connection, buffers };
        return new vscode.Disposable(() => {
            this.link = undefined;
            this.count = 0;
            this.sent.clear();
            this.marks.clear();
            void this.changes.fill([]);
            for (const { id } of this.proposals.all())
                this.proposals.end(id, false);
            this.report();
        });
    }
    dispose() {
        for (const part of [this.marks, this.changes, this.shown, this.proposals, this.item])
            part.dispose();
    }
    async ask(method, params) {
        await this.link?.buffers.settle();
        if (!this.link)
            throw new Error("the review needs a local server; run Deskmate: Start");
        return this.link.connection.request(`deskmate/${method}`, params);
    }
    async refresh() {
        const { hunks } = await this.ask("review", {});
        const listed = hunks.map((hunk) => {
            const range = hunk.kind === "change" ? new vscode.Range(hunk.start, 0, hunk.start, 0) : undefined;
            return { uri: vscode.Uri.parse(hunk.uri), range, text: hunk.summary, hunk };
        });
        await this.changes.fill(listed);
        return listed;
    }
    async list() {
        const [proposal] = this.proposals.all();
        if (proposal)
            await this.proposals.show(proposal);
        else if ((await this.refresh()).length)
            await this.changes.reveal(true);
        else
            say("nothing to review");
    }
    async walk(direction) {
        const listed = (await this.refresh()).filter(({ hunk }) => hunk.kind !== "deleted");
        const ordered = direction > 0 ? listed : listed.toReversed();
        const editor = vscode.window.activeTextEditor;
        const here = ({ uri }) => uri.toString() === editor?.document.uri.toString();
        const ahead = ({ hunk }) => editor && (Math.min(hunk.start, editor.document.lineCount - 1) - editor.selection.active.line) * direction > 0;
        const found = ordered.find((each) => here(each) && ahead(each)) ?? ordered[(ordered.findLastIndex(here) + 1) % ordered.length];
        if (!found)
            return this.list();
        await vscode.window.showTextDocument(found.uri, { selection: found.range ?? new vscode.Range(0, 0, 0, 0) });
        say(found.text);
    }
    async compare(clicked) {
        const editor = vscode.window.activeTextEditor;
        if (editor)
            await this.marks.compare(editor.document.uri, hunkOf(clicked)?.start ?? editor.selection.active.line);
    }
    async settle(verdict, clicked) {
        await (0, protocol_1.catchUp)();
        const [hunk, proposal] = [hunkOf(clicked), this.proposals.at(clicked)];
        if (hunk)
            return this.send(verdict, { ids: [hunk.id] });
        if (proposal)
            return this.decide(verdict, proposal);
        if (this.proposals.all().length)
            return this.list();
        const editor = vscode.window.activeTextEditor;
        const uri = editor && (0, protocol_1.fileOf)(editor.document.uri)?.toString();
        if (!uri)
            throw new Error("put the cursor on a change first");
        const { start, end } = editor.selection;
        return this.send(verdict, { uri, start: start.line, end: Math.max(start.line + 1, end.line + (end.character ? 1 : 0)) });
    }
    async settleAll(verdict) {
        const proposals = this.proposals.all();
        for (const proposal of proposals)
            await this.decide(verdict, proposal);
        if (!proposals.length)
            await this.send(verdict, { all: true });
    }
    async decide(verdict, proposal) {
        const files = await this.proposals.usersVersions(proposal);
        await this.send("decide", { id: proposal.id, accept: verdict === "accept", files });
    }
    async send(method, params) {
        say((await this.ask(method, params)).text);
    }
    report() {
        const waiting = this.proposals.all().length;
        this.item.name = "deskmate review";
        this.item.text = waiting ? `$(diff) ${waiting} to approve` : `$(diff) ${this.count} to review`;
        this.item.tooltip = "Review agents' edits";
        this.item.backgroundColor = waiting ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
        this.item.command = "deskmate.review";
        if (waiting || this.count)
            this.item.show();
        else
            this.item.hide();
    }
}
exports.Review = Review;
function hunkOf(clicked) {
    return clicked?.hunk;
}
function say(text) {
    vscode.window.setStatusBarMessage((0, protocol_1.plainLabel)(`deskmate: ${text}`), MESSAGE_MS);
}
