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
exports.Highlight = exports.PlaceList = void 0;
const vscode = __importStar(require("vscode"));
const protocol_1 = require("./protocol");
class PlaceList {
    view;
    places = [];
    changed = new vscode.EventEmitter();
    onDidChangeTreeData = this.changed.event;
    tree;
    constructor(view) {
        this.view = view;
        this.tree = vscode.window.createTreeView(view, { treeDataProvider: this });
    }
    async fill(places) {
        this.places = places;
        this.changed.fire();
        await vscode.commands.executeCommand("setContext", `${this.view}.filled`, places.length > 0);
    }
    async reveal(focus) {
        const [first] = this.places;
        if (first)
            await this.tree.reveal(first, { focus, select: false });
    }
    getParent() {
        return undefined;
    }
    getChildren(parent) {
        return parent ? [] : this.places;
    }
    getTreeItem({ uri, range, text }) {
        const name = uri.path.split("/").at(-1) + (range ? `:${range.start.line + 1}` : "");
        const options = { selection: range && new vscode.Range(range.start, range.start) };
        return {
            label: (0, protocol_1.plainLabel)(name),
            description: text,
            resourceUri: uri,
            iconPath: vscode.ThemeIcon.File,
            tooltip: `${vscode.workspace.asRelativePath(uri)}\n${text}`,
            command: { title: "Open", command: "vscode.open", arguments: [uri, options] },
        };
    }
    dispose() {
        this.tree.dispose();
    }
}
exports.PlaceList = PlaceList;
class Highlight {
    shown;
    type = vscode.window.createTextEditorDecorationType({
        isWholeLine: true,
        backgroundColor: new vscode.ThemeColor("editor.symbolHighlightBackground"),
    });
    listeners = [
        vscode.workspace.onDidChangeTextDocument(({ document }) => document === this.shown?.editor.document && this.clear()),
        vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
            const { selection } = textEditor;
            if (textEditor !== this.shown?.editor)
                return;
            if (!selection.isEmpty || !this.shown.range.contains(selection.active.with({ character: 0 })))
                this.clear();
        }),
    ];
    show(editor, { start, end }) {
        this.clear();
        const last = Math.max(start.line, end.character ? end.line : end.line - 1);
        this.shown = { editor, range: new vscode.Range(start.line, 0, last, 0) };
        editor.setDecorations(this.type, [this.shown.range]);
    }
    dispose() {
        for (const part of [this.type, ...this.listeners])
            part.dispose();
    }
    clear() {
        this.shown?.editor.setDecorations(this.type, []);
        this.shown = undefined;
    }
}
exports.Highlight = Highlight;
