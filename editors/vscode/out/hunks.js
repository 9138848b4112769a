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
exports.HunkMarks = void 0;
const vscode = __importStar(require("vscode"));
const protocol_1 = require("./protocol");
const ACCEPTED = "deskmate-accepted";
const color = (id) => new vscode.ThemeColor(id);
class HunkMarks {
    hunks = new Map();
    lensesChanged = new vscode.EventEmitter();
    acceptedChanged = new vscode.EventEmitter();
    onDidChangeCodeLenses = this.lensesChanged.event;
    onDidChange = this.acceptedChanged.event;
    written = vscode.window.createTextEditorDecorationType({
        isWholeLine: true,
        backgroundColor: color("diffEditor.insertedLineBackground"),
        overviewRulerColor: color("editorOverviewRuler.addedForeground"),
        overviewRulerLane: vscode.OverviewRulerLane.Left,
        rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    });
    removedAbove = removal("2px 0 0 0");
    removedBelow = removal("0 0 2px 0");
    parts = [
        this.written,
        this.removedAbove,
        this.removedBelow,
        vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: "untitled" }], this),
        vscode.workspace.registerTextDocumentContentProvider(ACCEPTED, this),
        vscode.workspace.onDidCloseTextDocument(({ uri }) => this.hunks.delete(uri.toString())),
        vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach((editor) => this.decorate(editor))),
    ];
    draw(uri, hunks) {
        if (this.hunks.get(uri.toString()) !== hunks)
            this.lensesChanged.fire();
        this.hunks.set(uri.toString(), hunks);
        for (const editor of vscode.window.visibleTextEditors) {
            if (editor.document.uri.toString() === uri.toString())
                this.decorate(editor);
        }
        this.acceptedChanged.fire(acceptedUri(uri));
    }
    clear() {
        for (const uri of this.hunks.keys())
            this.draw(vscode.Uri.parse(uri), []);
    }
    async compare(uri, line) {
        const title = `${uri.path.split("/").at(-1)} (accepted ↔ now)`;
        const selection = new vscode.Range(line, 0, line, 0);
        await vscode.commands.executeCommand("vscode.diff", acceptedUri(uri), uri, title, { selection });
    }
    provideCodeLenses(document) {
        return this.of(document).flatMap((hunk) => {
            const line = Math.min(hunk.start, document.lineCount - 1);
            const lens = (title, command, ...rest) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command, arguments: rest });
            return [
                lens("Accept", "deskmate.accept", { hunk }),
                lens("Reject", "deskmate.reject", { hunk }),
                lens((0, protocol_1.plainLabel)(describe(hunk)), hunk.kind === "change" ? "deskmate.compare" : "", { hunk }),
            ];
        });
    }
    provideTextDocumentContent({ query }) {
        const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === query);
        let lines = document?.getText().split(/\r?\n/) ?? [];
        for (const hunk of document ? this.of(document).toReversed() : []) {
            lines = [...lines.slice(0, hunk.start), ...removedLines(hunk), ...lines.slice(hunk.end)];
        }
        return lines.join("\n");
    }
    dispose() {
        for (const part of this.parts)
            part.dispose();
    }
    of(document) {
        return this.hunks.get(document.uri.toString()) ?? [];
    }
    decorate(editor) {
        const { document } = editor;
        const changes = this.of(document).filter(({ kind }) => kind === "change");
        const draw = (type, wanted) => editor.setDecorations(type, changes.filter(wanted).map((hunk) => ({
            range: document.validateRange(new vscode.Range(hunk.start, 0, Math.max(hunk.start, hunk.end - 1), 1 << 30)),
            hoverMessage: hover(hunk),
        })));
        draw(this.written, ({ start, end }) => start < end);
        draw(this.removedAbove, ({ start, end }) => start === end && start < document.lineCount);
        draw(this.removedBelow, ({ start, end }) => start === end && start >= document.lineCount);
    }
}
exports.HunkMarks = HunkMarks;
function removal(borderWidth) {
    return vscode.window.createTextEditorDecorationType({
        isWholeLine: true,
        borderWidth,
        borderStyle: "solid",
        borderColor: color("editorGutter.deletedBackground"),
        overviewRulerColor: color("editorOverviewRuler.deletedForeground"),
        overviewRulerLane: vscode.OverviewRulerLane.Left,
    });
}
function acceptedUri(uri) {
    return vscode.Uri.from({ scheme: ACCEPTED, path: uri.path, query: uri.toString() });
}
function describe({ kind, authors, from, start, end, removedCount }) {
    const who = authors.join(", ");
    if (kind === "change")
        return `${who}: +${end - start} -${removedCount}`;
    return kind === "moved" ? `${who} moved this file from ${from}` : `${who} ${kind} this file`;
}
function removedLines({ removed, removedCount }) {
    return removedCount > removed.length ? [...removed, `(${removedCount - removed.length} more lines)`] : removed;
}
function hover(hunk) {
    if (!hunk.removed.length)
        return undefined;
    const code = removedLines(hunk).map((line) => `    ${line.replace(/[\r\u2028\u2029]/g, " ")}`);
    return new vscode.MarkdownString(`Removed:\n\n${code.join("\n")}`);
}
