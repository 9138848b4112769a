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
exports.clock = void 0;
exports.edit = edit;
exports.save = save;
exports.reload = reload;
exports.follow = follow;
const promises_1 = require("node:timers/promises");
const vscode = __importStar(require("vscode"));
const cursors_1 = require("./cursors");
const protocol_1 = require("./protocol");
const GRACE_MS = 1500;
const RELOAD_MS = 1000;
exports.clock = Date.now;
function edit(buffers, order) {
    return carryOut(buffers, order, async (document) => {
        const before = document.getText();
        const edits = order.edits.map(({ range, newText }) => new vscode.TextEdit((0, protocol_1.toRange)(range), newText));
        const restoreCursors = (0, cursors_1.holdCursors)(document, edits);
        if (!(await apply(document, edits)))
            return "the user typed meanwhile, or it is read-only";
        restoreCursors();
        if ((0, exports.clock)() > order.deadline + GRACE_MS && document.version === order.version + 1) {
            const all = new vscode.Range(0, 0, document.lineCount, 0);
            if (await apply(document, [new vscode.TextEdit(all, before)]))
                return "it took too long";
        }
        return undefined;
    });
}
function save(buffers, order) {
    return carryOut(buffers, order, async (document) => {
        const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
        if (input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString()) {
            await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
        }
        else {
            const action = saveAction(document);
            if (action)
                return `it is not the active tab, so saving it would run ${action}; ask the user to save it`;
            await document.save();
        }
        return document.isDirty ? "it is still unsaved; the editor shows why" : undefined;
    });
}
async function reload(buffers, { uris }) {
    const end = (0, exports.clock)() + RELOAD_MS;
    for (const document of uris.flatMap((uri) => buffers.document(uri) ?? [])) {
        const saved = await savedText(document);
        while (saved !== undefined && !document.isDirty && withLf(document.getText()) !== saved && (0, exports.clock)() < end) {
            await (0, promises_1.setTimeout)(20);
        }
    }
    await buffers.settle();
    return {};
}
async function follow(buffers, { moves }) {
    await (0, protocol_1.catchUp)();
    const targets = new Map(moves.map(({ oldUri, newUri }) => [oldUri, vscode.Uri.parse(newUri, true)]));
    const taken = new Set([...targets.values()].map(String));
    const tabs = (0, protocol_1.allTabs)().flatMap((tab) => {
        const old = cleanUriIn(tab);
        const target = targets.get(old);
        return target ? [{ old, target, viewColumn: tab.group.viewColumn, preview: tab.isPreview, background: !tab.isActive }] : [];
    });
    for (const { old, target, ...options } of tabs) {
        const { selection } = vscode.window.visibleTextEditors.find(({ document, viewColumn }) => document.uri.toString() === old && viewColumn === options.viewColumn) ?? {};
        await vscode.commands.executeCommand("vscode.open", target, { ...options, selection, preserveFocus: true });
    }
    const outdated = (0, protocol_1.allTabs)().filter((tab) => targets.has(cleanUriIn(tab)) && !taken.has(cleanUriIn(tab)));
    await vscode.window.tabGroups.close(outdated, true);
    buffers.flush();
    return {};
}
function cleanUriIn({ input, isDirty }) {
    return input instanceof vscode.TabInputText && !isDirty ? input.uri.toString() : "";
}
async function carryOut(buffers, { uri, version, deadline }, change) {
    await (0, protocol_1.catchUp)();
    const document = buffers.document(uri);
    let reason;
    if (!document || document.isClosed)
        reason = "it is no longer open";
    else if (document.version !== version)
        reason = "the user typed meanwhile";
    else if ((0, exports.clock)() > deadline)
        reason = "the request came too late";
    else
        reason = await change(document);
    buffers.flush();
    return reason ? { done: false, reason } : { done: true };
}
function apply(document, edits) {
    const change = new vscode.WorkspaceEdit();
    change.set(document.uri, edits);
    return vscode.workspace.applyEdit(change);
}
function saveAction(document) {
    const settings = vscode.workspace.getConfiguration(undefined, document);
    const actions = Object.values(settings.get("editor.codeActionsOnSave") ?? {});
    if (actions.some((when) => when && when !== "never"))
        return "editor.codeActionsOnSave";
    return [
        "editor.formatOnSave",
        "files.trimTrailingWhitespace",
        "files.insertFinalNewline",
        "files.trimFinalNewlines",
    ].find((name) => settings.get(name));
}
async function savedText({ uri, encoding }) {
    try {
        return withLf(await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { encoding }));
    }
    catch {
        return undefined;
    }
}
function withLf(text) {
    return text.replace(/\r\n?/g, "\n");
}
