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
exports.Link = void 0;
const node_child_process_1 = require("node:child_process");
const node_os_1 = require("node:os");
const vscode = __importStar(require("vscode"));
const buffers_1 = require("./buffers");
const changes_1 = require("./changes");
const diagnostics_1 = require("./diagnostics");
const focus_1 = require("./focus");
const roots_1 = require("./roots");
const rpc_1 = require("./rpc");
const NOT_AUTOMATIC = 3;
const STDERR_KEPT = 2000;
const EXIT_MS = 2000;
class Link {
    ready;
    ended;
    connection;
    parts = [];
    kill;
    stopped = false;
    constructor(program, automatic, stamps, review, onStatus) {
        const child = (0, node_child_process_1.spawn)(program, automatic ? ["lsp", "--auto"] : ["lsp"], { cwd: (0, node_os_1.homedir)(), windowsHide: true });
        this.kill = () => child.kill("SIGKILL");
        let said = "";
        child.stderr.setEncoding("utf8").on("data", (text) => (said = (said + text).slice(-STDERR_KEPT)));
        child.on("error", (error) => (said = error.message));
        let initialized = false;
        const notify = (method, params) => initialized && this.connection.notify(method, params);
        const buffers = new buffers_1.Buffers(notify, stamps);
        const focus = new focus_1.Focus(notify, buffers);
        const resend = () => {
            buffers.resend();
            focus.report();
        };
        this.parts.push(buffers, focus, vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
            const event = { added: added.map(fromFolder), removed: removed.map(fromFolder) };
            this.connection.notify("workspace/didChangeWorkspaceFolders", { event });
        }), vscode.languages.onDidChangeDiagnostics(({ uris }) => {
            for (const uri of uris.map(String))
                if (buffers.document(uri))
                    notify("deskmate/diagnosticsChanged", { uri });
        }));
        this.connection = new rpc_1.Connection(child.stdout, child.stdin, {
            "deskmate/flush": async () => {
                await buffers.settle();
                return { clock: (0, changes_1.clock)(), state: focus.state() };
            },
            "deskmate/edit": (order) => buffers.during((0, changes_1.edit)(buffers, order)),
            "deskmate/save": (order) => (0, changes_1.save)(buffers, order),
            "deskmate/reload": (params) => (0, changes_1.reload)(buffers, params),
            "deskmate/moved": (params) => (0, changes_1.follow)(buffers, params),
            "deskmate/diagnostics": diagnostics_1.diagnostics,
            "deskmate/resend": resend,
            "deskmate/status": ({ roots }) => onStatus(roots),
            "window/showDocument": (params) => focus.show(params),
            ...review.handlers,
        });
        this.parts.push(review.attach(this.connection, buffers));
        this.ended = new Promise((resolve) => {
            child.on("close", (status, signal) => {
                const expected = this.stopped || (automatic && status === NOT_AUTOMATIC);
                const problem = said.trim().replace(/^deskmate: /, "") || `\`deskmate lsp\` ended (${signal ?? status})`;
                this.close(problem);
                resolve(expected ? undefined : problem);
            });
        });
        this.ready = this.connection.request("initialize", greeting()).then(() => {
            initialized = true;
            notify("initialized", {});
            resend();
            return true;
        }, () => false);
    }
    async ask(method, params) {
        return (await this.connection.request(method, params)).text;
    }
    async stop() {
        this.stopped = true;
        this.close("deskmate was stopped");
        const timer = setTimeout(this.kill, EXIT_MS);
        await this.ended;
        clearTimeout(timer);
    }
    close(reason) {
        for (const part of this.parts.splice(0))
            part.dispose();
        this.connection.close(new Error(reason));
    }
}
exports.Link = Link;
function greeting() {
    return {
        processId: process.pid,
        clientInfo: { name: vscode.env.appName, version: vscode.version },
        rootUri: null,
        workspaceFolders: (0, roots_1.folders)().map(fromFolder),
        capabilities: { general: { positionEncodings: ["utf-16"] }, window: { showDocument: { support: true } } },
        initializationOptions: { deskmate: { protocol: 1, review: true } },
    };
}
function fromFolder({ uri, name }) {
    return { uri: uri.toString(), name };
}
