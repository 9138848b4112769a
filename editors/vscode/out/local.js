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
exports.Local = void 0;
const node_child_process_1 = require("node:child_process");
const vscode = __importStar(require("vscode"));
const link_1 = require("./link");
const roots_1 = require("./roots");
const rpc_1 = require("./rpc");
const settings_1 = require("./settings");
const OFF = { state: "off", detail: "Not sharing. Agents see only saved files." };
const COMMAND_MS = 30_000;
const RESTARTS_A_MINUTE = 3;
class Local {
    stamps;
    review;
    onHealth;
    link;
    health = OFF;
    restarts = [];
    constructor(stamps, review, onHealth) {
        this.stamps = stamps;
        this.review = review;
        this.onHealth = onHealth;
        onHealth(OFF);
    }
    async startUp() {
        if ((0, roots_1.roots)().length)
            await this.attach(true).catch(() => { });
    }
    async start() {
        if (this.health.state !== "on")
            await this.close();
        await this.attached();
    }
    stop() {
        return this.close();
    }
    async status() {
        const servers = (0, roots_1.roots)().map(async (root) => `${root.path}\n${await serverStatus(root).catch(rpc_1.messageOf)}`);
        return [this.health.detail, ...(await Promise.all(servers))].join("\n\n");
    }
    async context(file) {
        return (await this.attached()).ask("deskmate/context", { uri: file.toString() });
    }
    async diagnose(trace, near) {
        return (await this.attached()).ask("deskmate/diagnose", { trace, uri: near?.toString() });
    }
    mcpServer(root) {
        const groups = (0, settings_1.allowedGroups)().join(",");
        const args = groups ? ["mcp", `--allow=${groups}`] : ["mcp"];
        const server = new vscode.McpStdioServerDefinition(root.label, (0, settings_1.program)(), args, {}, groups || "read");
        server.cwd = vscode.Uri.file(root.path);
        return server;
    }
    async launch(root) {
        return this.mcpServer(root);
    }
    async close() {
        const link = this.link;
        this.link = undefined;
        this.report(OFF);
        await link?.stop();
    }
    async attached() {
        if (!(0, roots_1.roots)().length)
            throw new Error(roots_1.NO_FOLDER);
        const link = this.link;
        if (link && (await link.ready))
            return link;
        return this.link && this.link !== link ? this.attached() : this.attach(false);
    }
    async attach(automatic) {
        let link;
        const onStatus = (status) => this.link === link && this.report(summary(status));
        try {
            link = new link_1.Link((0, settings_1.program)(), automatic, this.stamps, this.review, onStatus);
        }
        catch (failure) {
            this.report({ state: "problem", detail: (0, rpc_1.messageOf)(failure) });
            throw failure;
        }
        this.link = link;
        if (!automatic)
            this.report({ state: "starting", detail: "Starting." });
        void link.ended.then(async (problem) => {
            const worked = await link.ready;
            if (this.link !== link)
                return;
            this.link = undefined;
            this.report(problem ? { state: "problem", detail: problem } : OFF);
            if (problem && worked && this.mayRestart())
                await this.attach(false).catch(() => { });
        });
        if (await link.ready)
            return link;
        throw new Error((await link.ended) ?? "deskmate was stopped");
    }
    mayRestart() {
        this.restarts = this.restarts.filter((time) => Date.now() - time < 60_000);
        return this.restarts.push(Date.now()) <= RESTARTS_A_MINUTE;
    }
    report(health) {
        this.onHealth((this.health = health));
    }
}
exports.Local = Local;
function summary(status) {
    if (!status.length)
        return { state: "problem", detail: "The home folder and / are not served. Open a project." };
    const lines = status.map(({ root, connected, problem }) => connected ? `Sharing unsaved text in ${root}` : (problem ?? `Waiting for a server for ${root}`));
    const waiting = status.filter(({ connected }) => !connected);
    const state = waiting.some(({ problem }) => problem) ? "problem" : waiting.length ? "starting" : "on";
    return { state, detail: lines.join("\n") };
}
function serverStatus(root) {
    const options = { cwd: root.path, timeout: COMMAND_MS, windowsHide: true };
    return new Promise((resolve) => {
        (0, node_child_process_1.execFile)((0, settings_1.program)(), ["status"], options, (error, out, said) => resolve((out || said).trim() || (0, rpc_1.messageOf)(error)));
    });
}
