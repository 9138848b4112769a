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
exports.fromPosition = fromPosition;
exports.fromRange = fromRange;
exports.toRange = toRange;
exports.plainLabel = plainLabel;
exports.allTabs = allTabs;
exports.fileOf = fileOf;
exports.catchUp = catchUp;
const path = __importStar(require("node:path"));
const vscode = __importStar(require("vscode"));
function fromPosition({ line, character }) {
    return { line, character };
}
function fromRange({ start, end }) {
    return { start: fromPosition(start), end: fromPosition(end) };
}
function toRange({ start, end }) {
    return new vscode.Range(start.line, start.character, end.line, end.character);
}
function plainLabel(text) {
    return text.replaceAll("$(", "$\u200b(");
}
function allTabs() {
    return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}
function fileOf(uri) {
    if (uri.scheme === "file")
        return uri;
    return uri.scheme === "untitled" && path.isAbsolute(uri.fsPath) ? vscode.Uri.file(uri.fsPath) : undefined;
}
async function catchUp() {
    await vscode.commands.executeCommand("noop");
}
