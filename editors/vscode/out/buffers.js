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
exports.Buffers = void 0;
const vscode = __importStar(require("vscode"));
const protocol_1 = require("./protocol");
const SIZE_LIMIT = 8 << 20;
const PAUSE_MS = 50;
class Buffers {
    notify;
    stamps;
    shared = new Map();
    timer;
    unsettled = new Set();
    listeners = [
        vscode.workspace.onDidOpenTextDocument(() => this.flushSoon()),
        vscode.workspace.onDidCloseTextDocument(() => this.flushSoon()),
        vscode.window.tabGroups.onDidChangeTabs(() => this.flushSoon()),
        vscode.workspace.onDidChangeTextDocument((event) => void this.changed(event)),
        vscode.workspace.onDidSaveTextDocument((document) => this.saved(document)),
    ];
    constructor(notify, stamps) {
        this.notify = notify;
        this.stamps = stamps;
    }
    document(uri) {
        return this.shared.get(uri)?.document;
    }
    uriOf(document) {
        const uri = (0, protocol_1.fileOf)(document.uri)?.toString();
        return uri && this.document(uri) === document ? uri : undefined;
    }
    async during(edit) {
        this.unsettled.add(edit);
        try {
            return await edit;
        }
        finally {
            this.unsettled.delete(edit);
            this.flush();
        }
    }
    async settle() {
        await (0, protocol_1.catchUp)();
        while (this.unsettled.size)
            await Promise.allSettled(this.unsettled);
        this.flush();
    }
    flush() {
        if (!this.unsettled.size)
            this.send();
    }
    resend() {
        this.send();
        for (const [uri, { document }] of this.shared)
            this.open(uri, document);
    }
    dispose() {
        clearTimeout(this.timer);
        for (const listener of this.listeners)
            listener.dispose();
    }
    send() {
        clearTimeout(this.timer);
        this.timer = undefined;
        const wanted = usersDocuments();
        for (const [uri, { document }] of this.shared) {
            if (wanted.get(uri) !== document)
                this.close(uri);
        }
        for (const [uri, document] of wanted) {
            const shared = this.shared.get(uri);
            if (shared)
                this.update(uri, shared);
            else
                this.open(uri, document);
        }
    }
    flushSoon() {
        this.timer ??= setTimeout(() => this.flush(), PAUSE_MS);
    }
    async changed({ document, contentChanges }) {
        if (!(0, protocol_1.fileOf)(document.uri))
            return;
        this.flushSoon();
        const shared = this.shared.get(this.uriOf(document) ?? "");
        if (!shared)
            return;
        for (const { range, text } of contentChanges)
            shared.changes.push({ range: (0, protocol_1.fromRange)(range), text });
        if (document.isDirty || !contentChanges.length)
            return;
        shared.doubts++;
        await (0, protocol_1.catchUp)();
        shared.doubts--;
        this.flush();
    }
    saved(document) {
        this.send();
        const uri = this.uriOf(document);
        if (!uri)
            return;
        this.notify("textDocument/didSave", { textDocument: { uri } });
        if (isUnsaved(document)) {
            this.close(uri);
            this.open(uri, document, false);
        }
    }
    open(uri, document, diskChanged = this.stamps.changedOnDisk(document)) {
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
    update(uri, shared) {
        const { version, eol } = shared.document;
        const modified = isUnsaved(shared.document);
        if (shared.doubts && !modified)
            return;
        const contentChanges = eol === shared.eol ? shared.changes : [{ text: shared.document.getText() }];
        if (!contentChanges.length && modified === shared.modified)
            return;
        Object.assign(shared, { modified, eol, changes: [] });
        const autoSave = savesItself(shared.document);
        this.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges, modified, autoSave });
    }
    close(uri) {
        this.shared.delete(uri);
        this.notify("textDocument/didClose", { textDocument: { uri } });
    }
}
exports.Buffers = Buffers;
function usersDocuments() {
    const inTabs = new Set((0, protocol_1.allTabs)().map(uriIn));
    const documents = new Map();
    for (const document of vscode.workspace.textDocuments) {
        const file = (0, protocol_1.fileOf)(document.uri);
        if (file && (document.isDirty || inTabs.has(document.uri.toString())) && length(document) <= SIZE_LIMIT) {
            documents.set(file.toString(), document);
        }
    }
    return documents;
}
function isUnsaved(document) {
    return document.isDirty || (0, protocol_1.allTabs)().some((tab) => tab.isDirty && uriIn(tab) === document.uri.toString());
}
function uriIn({ input }) {
    if (input instanceof vscode.TabInputText)
        return input.uri.toString();
    return input instanceof vscode.TabInputTextDiff ? input.modified.toString() : undefined;
}
function savesItself(document) {
    return !document.isUntitled && vscode.workspace.getConfiguration("files", document).get("autoSave", "off") !== "off";
}
function length(document) {
    return document.offsetAt(new vscode.Position(document.lineCount, 0));
}
