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
exports.Focus = void 0;
const vscode = __importStar(require("vscode"));
const places_1 = require("./places");
const protocol_1 = require("./protocol");
class Focus {
    notify;
    buffers;
    last;
    reported = "";
    highlight = new places_1.Highlight();
    listeners = [
        vscode.window.onDidChangeActiveTextEditor(() => this.moved()),
        vscode.window.onDidChangeTextEditorSelection(() => this.moved()),
    ];
    constructor(notify, buffers) {
        this.notify = notify;
        this.buffers = buffers;
    }
    state() {
        const editor = this.editor();
        const uri = editor && this.buffers.uriOf(editor.document);
        if (!uri)
            return null;
        const [first, last] = [editor.visibleRanges.at(0), editor.visibleRanges.at(-1)];
        return {
            uri,
            cursor: (0, protocol_1.fromPosition)(editor.selection.active),
            visible: first && last ? { start: first.start.line, end: last.end.line } : null,
            selection: selectionIn(editor),
        };
    }
    report() {
        this.buffers.flush();
        const state = this.state();
        if (state)
            this.notify("deskmate/state", state);
    }
    async show({ uri, selection }) {
        const options = {
            preview: false,
            preserveFocus: true,
            selection: selection && (0, protocol_1.toRange)({ start: selection.start, end: selection.start }),
            viewColumn: columnForFiles(),
        };
        const shown = this.buffers.document(uri)?.uri ?? vscode.Uri.parse(uri, true);
        this.last = await vscode.window.showTextDocument(shown, options);
        if (selection)
            this.highlight.show(this.last, (0, protocol_1.toRange)(selection));
        this.report();
        return { success: true };
    }
    dispose() {
        for (const part of [this.highlight, ...this.listeners])
            part.dispose();
    }
    editor() {
        const { activeTextEditor, visibleTextEditors } = vscode.window;
        this.last = [activeTextEditor, this.last, ...visibleTextEditors].find((editor) => editor && !editor.document.isClosed && (0, protocol_1.fileOf)(editor.document.uri));
        return this.last;
    }
    moved() {
        const editor = this.editor();
        const now = JSON.stringify(editor ? [editor.document.uri.toString(), selectionIn(editor)] : null);
        if (now !== this.reported)
            this.report();
        this.reported = now;
    }
}
exports.Focus = Focus;
function selectionIn(editor) {
    const selected = editor.selections.filter((each) => !each.isEmpty).sort((a, b) => a.start.compareTo(b.start));
    const [first] = selected;
    if (!first)
        return null;
    const stacked = selected.every(({ isSingleLine, start }, index) => isSingleLine && start.line === first.start.line + index && start.character === first.start.character);
    return { kind: stacked && selected.length > 1 ? "block" : "character", ranges: selected.map(protocol_1.fromRange) };
}
function columnForFiles() {
    const { activeTabGroup, all } = vscode.window.tabGroups;
    const free = [activeTabGroup, ...all].find(({ activeTab: tab }) => !tab || tab.input instanceof vscode.TabInputText || tab.input instanceof vscode.TabInputTextDiff);
    return free?.viewColumn ?? vscode.ViewColumn.Beside;
}
