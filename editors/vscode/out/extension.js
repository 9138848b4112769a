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
exports.activate = activate;
const vscode = __importStar(require("vscode"));
const bundles_1 = require("./bundles");
const gateway_1 = require("./gateway");
const local_1 = require("./local");
const mcp_1 = require("./mcp");
const pages_1 = require("./pages");
const review_1 = require("./review");
const rpc_1 = require("./rpc");
const settings_1 = require("./settings");
const stamps_1 = require("./stamps");
const statusBar_1 = require("./statusBar");
function activate({ subscriptions, secrets }) {
    const [stamps, pages, statusBar, review] = [new stamps_1.DiskStamps(), new pages_1.Pages(), new statusBar_1.StatusBar(), new review_1.Review()];
    const onHealth = (health) => statusBar.show(health);
    const choose = () => {
        const chosen = (0, settings_1.serverUrl)() ? new gateway_1.Gateway((0, settings_1.serverUrl)(), secrets, onHealth) : new local_1.Local(stamps, review, onHealth);
        void chosen.startUp();
        return chosen;
    };
    let backend = choose();
    const mcp = new mcp_1.McpServers(() => backend);
    const gateway = () => {
        if (backend instanceof gateway_1.Gateway)
            return backend;
        throw new Error("give the gateway's address in the user setting deskmate.serverUrl first");
    };
    const commands = {
        start: () => backend.start().finally(() => mcp.changed.fire()),
        stop: () => backend.stop().finally(() => mcp.changed.fire()),
        restart: async () => {
            await backend.stop();
            await backend.start().finally(() => mcp.changed.fire());
        },
        status: async () => pages.show("deskmate status", await backend.status()),
        context: (clicked) => (0, bundles_1.contextForFile)(backend, pages, clicked),
        diagnose: () => (0, bundles_1.diagnoseSelection)(backend, pages),
        diagnoseTerminal: () => (0, bundles_1.diagnoseTerminal)(backend, pages),
        setToken: () => gateway().setToken(),
        forgetToken: () => gateway().forgetToken(),
        ...review.commands,
    };
    subscriptions.push(stamps, pages, statusBar, { dispose: () => backend.close() }, review, ...Object.entries(commands).map(([name, run]) => register(name, run)), vscode.workspace.onDidChangeWorkspaceFolders(() => {
        if (backend instanceof gateway_1.Gateway)
            void backend.startUp();
        mcp.changed.fire();
    }), vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("deskmate.serverUrl") || event.affectsConfiguration("deskmate.path")) {
            void backend.close();
            backend = choose();
        }
        if (event.affectsConfiguration("deskmate"))
            mcp.changed.fire();
    }));
    const registration = vscode.lm?.registerMcpServerDefinitionProvider?.("deskmate", mcp);
    if (registration)
        subscriptions.push(registration);
}
function register(name, run) {
    return vscode.commands.registerCommand(`deskmate.${name}`, async (argument) => {
        try {
            await run(argument);
        }
        catch (failure) {
            void vscode.window.showErrorMessage(`deskmate: ${(0, rpc_1.messageOf)(failure).replaceAll("](", "] (")}`);
        }
    });
}
