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
exports.Proposals = void 0;
const node_crypto_1 = require("node:crypto");
const promises_1 = require("node:timers/promises");
const vscode = __importStar(require("vscode"));
const protocol_1 = require("./protocol");
const SCHEME = "deskmate-proposal";
const PAUSE_MS = 800;
class Texts {
    files = new Map();
    onDidChangeFile = new vscode.EventEmitter().event;
    stat(uri) {
        const { data, editable } = this.file(uri);
        const permissions = editable ? undefined : vscode.FilePermission.Readonly;
        return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: data.length, permissions };
    }
    readFile = (uri) => this.file(uri).data;
    writeFile = (uri, data) => void (this.file(uri).data = data);
    watch = () => new vscode.Disposable(() => { });
    readDirectory = () => [];
    createDirectory = refuse;
    delete = refuse;
    rename = refuse;
    file(uri) {
        const file = this.files.get(uri.toString());
        if (!file)
            throw vscode.FileSystemError.FileNotFound("This proposal has ended.");
        return file;
    }
}
class Proposals {
    onChange;
    waiting = new Map();
    texts = new Texts();
    registration = vscode.workspace.registerFileSystemProvider(SCHEME, this.texts, { isCaseSensitive: true });
    turn = Promise.resolve();
    constructor(onChange) {
        this.onChange = onChange;
    }
    all() {
        return [...this.waiting.values()];
    }
    at(clicked) {
        const uri = clicked instanceof vscode.Uri ? clicked : proposedIn(vscode.window.tabGroups.activeTabGroup.activeTab);
        return uri?.scheme === SCHEME ? this.waiting.get(uri.authority) : undefined;
    }
    add(proposal) {
        const key = (0, node_crypto_1.randomUUID)();
        this.waiting.set(key, proposal);
        for (const [index, file] of proposal.files.entries()) {
            for (const side of ["before", "after"]) {
                const data = Buffer.from(textOf(file[side]));
                this.texts.files.set(uriOf(key, index, file, side).toString(), { data, editable: side === "after" && file.editable });
            }
        }
        this.onChange();
        void this.show(proposal, true);
    }
    show(proposal, unasked = false) {
        const key = this.keyOf(proposal.id);
        return this.inTurn(async () => {
            const total = proposal.files.length + (proposal.more ?? 0);
            for (const [index, file] of proposal.files.entries()) {
                if (!this.waiting.has(key))
                    return;
                const what = file.kind === "change" ? "" : file.from ? `, moved from ${file.from}` : `, ${file.kind}`;
                const title = `${total > 1 ? `${index + 1}/${total} ` : ""}${file.name}${what} (${proposal.author} proposes)`;
                const viewColumn = tabsOf(key).at(0)?.group.viewColumn ?? besideActiveGroup();
                const options = { viewColumn, preview: false, preserveFocus: unasked || index > 0, background: index > 0 };
                const [before, after] = [uriOf(key, index, file, "before"), uriOf(key, index, file, "after")];
                await vscode.commands.executeCommand("vscode.diff", before, after, title, options);
            }
        });
    }
    async usersVersions({ id, files }, key = this.keyOf(id)) {
        await (0, protocol_1.catchUp)();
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
    end(id, byUser) {
        const key = this.keyOf(id);
        const proposal = this.waiting.get(key);
        if (!proposal)
            return;
        this.waiting.delete(key);
        this.onChange();
        void this.inTurn(async () => {
            const documents = () => vscode.workspace.textDocuments.filter(({ uri }) => uri.authority === key);
            for (let seen; !byUser && seen !== (seen = documents().map(({ version }) => version).join());)
                await (0, promises_1.setTimeout)(PAUSE_MS);
            for (const { after } of byUser ? [] : await this.usersVersions(proposal, key))
                await keep(after, tabsOf(key).at(0));
            for (const document of documents())
                if (document.isDirty)
                    await document.save();
            await vscode.window.tabGroups.close(tabsOf(key), !tabsOf(key).some(({ group }) => group.isActive));
            for (const uri of this.texts.files.keys())
                if (uri.includes(key))
                    this.texts.files.delete(uri);
        });
    }
    dispose() {
        this.registration.dispose();
    }
    keyOf(id) {
        return [...this.waiting].find(([, proposal]) => proposal.id === id)?.[0] ?? "ended";
    }
    inTurn(work) {
        return (this.turn = this.turn.then(work).catch(console.error));
    }
}
exports.Proposals = Proposals;
async function keep(lines, diff) {
    const document = await vscode.workspace.openTextDocument({ content: textOf(lines) });
    await vscode.window.showTextDocument(document, { viewColumn: diff?.group.viewColumn, preserveFocus: true, preview: false });
}
function besideActiveGroup() {
    const { activeTabGroup } = vscode.window.tabGroups;
    return activeTabGroup.activeTab ? vscode.ViewColumn.Beside : activeTabGroup.viewColumn;
}
function uriOf(key, index, { name }, side) {
    return vscode.Uri.from({ scheme: SCHEME, authority: key, path: `/${name.replace(/^\/+/, "")}`, query: `${side}${index}` });
}
function proposedIn(tab) {
    return tab?.input instanceof vscode.TabInputTextDiff ? tab.input.modified : undefined;
}
function tabsOf(key) {
    return (0, protocol_1.allTabs)().filter((tab) => proposedIn(tab)?.authority === key);
}
function textOf(lines) {
    return lines.map((line) => `${line}\n`).join("");
}
function linesOf(text) {
    return text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}
function refuse() {
    throw vscode.FileSystemError.NoPermissions();
}
