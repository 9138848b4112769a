/** One run of `deskmate lsp`. `docs/reference/editor-link.md` describes the protocol. */

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { Buffers } from "./buffers";
import { clock, edit, follow, reload, save } from "./changes";
import { diagnostics } from "./diagnostics";
import { Focus } from "./focus";
import type { Notify } from "./protocol";
import type { Review } from "./review";
import { folders } from "./roots";
import { Connection } from "./rpc";
import type { DiskStamps } from "./stamps";

const NOT_AUTOMATIC = 3;
const STDERR_KEPT = 2000;
const EXIT_MS = 2000;

export interface RootStatus {
  root: string;
  connected: boolean;
  problem: string | null;
}

export class Link {
  /** Whether it got as far as sharing. */
  readonly ready: Promise<boolean>;
  /** The process has ended, with this problem or with none. */
  readonly ended: Promise<string | undefined>;
  private readonly connection: Connection;
  private readonly parts: vscode.Disposable[] = [];
  private readonly kill: () => void;
  private stopped = false;

  constructor(
    program: string,
    automatic: boolean,
    stamps: DiskStamps,
    review: Review,
    onStatus: (roots: RootStatus[]) => void,
  ) {
    const child = spawn(program, automatic ? ["lsp", "--auto"] : ["lsp"], { cwd: homedir(), windowsHide: true });
    this.kill = () => child.kill("SIGKILL");
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-STDERR_KEPT)));
    child.on("error", (error) => (said = error.message));

    let initialized = false;
    const notify: Notify = (method, params) => initialized && this.connection.notify(method, params);
    const buffers = new Buffers(notify, stamps);
    const focus = new Focus(notify, buffers);
    const resend = () => {
      buffers.resend();
      focus.report();
    };
    this.parts.push(
      buffers,
      focus,
      vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const event = { added: added.map(fromFolder), removed: removed.map(fromFolder) };
        this.connection.notify("workspace/didChangeWorkspaceFolders", { event });
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        for (const uri of uris.map(String)) if (buffers.document(uri)) notify("deskmate/diagnosticsChanged", { uri });
      }),
    );
    this.connection = new Connection(child.stdout, child.stdin, {
      "deskmate/flush": async () => {
        await buffers.settle();
        return { clock: clock(), state: focus.state() };
      },
      "deskmate/edit": (order) => buffers.during(edit(buffers, order)),
      "deskmate/save": (order) => save(buffers, order),
      "deskmate/reload": (params) => reload(buffers, params),
      "deskmate/moved": (params) => follow(buffers, params),
      "deskmate/diagnostics": diagnostics,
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
    this.ready = this.connection.request("initialize", greeting()).then(
      () => {
        initialized = true;
        notify("initialized", {});
        resend();
        return true;
      },
      () => false,
    );
  }

  async ask(method: string, params: object): Promise<string> {
    return (await this.connection.request<{ text: string }>(method, params)).text;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.close("deskmate was stopped");
    const timer = setTimeout(this.kill, EXIT_MS);
    await this.ended;
    clearTimeout(timer);
  }

  private close(reason: string): void {
    for (const part of this.parts.splice(0)) part.dispose();
    this.connection.close(new Error(reason));
  }
}

function greeting(): object {
  return {
    processId: process.pid,
    clientInfo: { name: vscode.env.appName, version: vscode.version },
    rootUri: null,
    workspaceFolders: folders().map(fromFolder),
    capabilities: { general: { positionEncodings: ["utf-16"] }, window: { showDocument: { support: true } } },
    initializationOptions: { deskmate: { protocol: 1, review: true } },
  };
}

function fromFolder({ uri, name }: vscode.WorkspaceFolder): object {
  return { uri: uri.toString(), name };
}
