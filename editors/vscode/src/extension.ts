/** The entry point: chooses a backend from the settings, and gives it the commands. */

import * as vscode from "vscode";
import type { Backend, Health } from "./backend";
import { contextForFile, diagnoseSelection, diagnoseTerminal } from "./bundles";
import { Gateway } from "./gateway";
import { Local } from "./local";
import { McpServers } from "./mcp";
import { Pages } from "./pages";
import { Review } from "./review";
import { messageOf } from "./rpc";
import { serverUrl } from "./settings";
import { DiskStamps } from "./stamps";
import { StatusBar } from "./statusBar";

export function activate({ subscriptions, secrets }: vscode.ExtensionContext): void {
  const [stamps, pages, statusBar, review] = [new DiskStamps(), new Pages(), new StatusBar(), new Review()];
  const onHealth = (health: Health) => statusBar.show(health);
  const choose = (): Backend => {
    const chosen = serverUrl() ? new Gateway(serverUrl(), secrets, onHealth) : new Local(stamps, review, onHealth);
    void chosen.startUp();
    return chosen;
  };
  let backend = choose();
  const mcp = new McpServers(() => backend);

  const gateway = (): Gateway => {
    if (backend instanceof Gateway) return backend;
    throw new Error("give the gateway's address in the user setting deskmate.serverUrl first");
  };
  const commands: Record<string, (argument: unknown) => Promise<unknown>> = {
    start: () => backend.start().finally(() => mcp.changed.fire()),
    stop: () => backend.stop().finally(() => mcp.changed.fire()),
    restart: async () => {
      await backend.stop();
      await backend.start().finally(() => mcp.changed.fire());
    },
    status: async () => pages.show("deskmate status", await backend.status()),
    context: (clicked) => contextForFile(backend, pages, clicked),
    diagnose: () => diagnoseSelection(backend, pages),
    diagnoseTerminal: () => diagnoseTerminal(backend, pages),
    setToken: () => gateway().setToken(),
    forgetToken: () => gateway().forgetToken(),
    ...review.commands,
  };

  subscriptions.push(
    stamps,
    pages,
    statusBar,
    { dispose: () => backend.close() },
    review,
    ...Object.entries(commands).map(([name, run]) => register(name, run)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      if (backend instanceof Gateway) void backend.startUp();
      mcp.changed.fire();
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("deskmate.serverUrl") || event.affectsConfiguration("deskmate.path")) {
        void backend.close();
        backend = choose();
      }
      if (event.affectsConfiguration("deskmate")) mcp.changed.fire();
    }),
  );
  // Some editors that are built on VS Code leave this API out.
  const registration = vscode.lm?.registerMcpServerDefinitionProvider?.("deskmate", mcp);
  if (registration) subscriptions.push(registration);
}

function register(name: string, run: (argument: unknown) => Promise<unknown>): vscode.Disposable {
  return vscode.commands.registerCommand(`deskmate.${name}`, async (argument) => {
    try {
      await run(argument);
    } catch (failure) {
      // A notification makes a link of `[text](command:name)`, and messages quote file names and servers.
      void vscode.window.showErrorMessage(`deskmate: ${messageOf(failure).replaceAll("](", "] (")}`);
    }
  });
}
