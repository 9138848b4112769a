/** The workspace servers on this machine. */

import { execFile } from "node:child_process";
import * as vscode from "vscode";
import type { Backend, Health } from "./backend";
import { Link, type RootStatus } from "./link";
import type { Review } from "./review";
import { NO_FOLDER, type Root, roots } from "./roots";
import { messageOf } from "./rpc";
import { allowedGroups, program } from "./settings";
import type { DiskStamps } from "./stamps";

const OFF: Health = { state: "off", detail: "Not sharing. Agents see only saved files." };
const COMMAND_MS = 30_000;
const RESTARTS_A_MINUTE = 3;

export class Local implements Backend {
  private link: Link | undefined;
  private health = OFF;
  private restarts: number[] = [];

  constructor(
    private readonly stamps: DiskStamps,
    private readonly review: Review,
    private readonly onHealth: (health: Health) => void,
  ) {
    onHealth(OFF);
  }

  async startUp(): Promise<void> {
    if (roots().length) await this.attach(true).catch(() => {});
  }

  /** A link starts the servers only as it begins, so one that lacks a server is replaced. */
  async start(): Promise<void> {
    if (this.health.state !== "on") await this.close();
    await this.attached();
  }

  /** Agents and other editors may be using the servers, so those go on. */
  stop(): Promise<void> {
    return this.close();
  }

  async status(): Promise<string> {
    const servers = roots().map(async (root) => `${root.path}\n${await serverStatus(root).catch(messageOf)}`);
    return [this.health.detail, ...(await Promise.all(servers))].join("\n\n");
  }

  async context(file: vscode.Uri): Promise<string> {
    return (await this.attached()).ask("deskmate/context", { uri: file.toString() });
  }

  async diagnose(trace: string, near: vscode.Uri | undefined): Promise<string> {
    return (await this.attached()).ask("deskmate/diagnose", { trace, uri: near?.toString() });
  }

  mcpServer(root: Root): vscode.McpServerDefinition {
    const groups = allowedGroups().join(",");
    const args = groups ? ["mcp", `--allow=${groups}`] : ["mcp"];
    const server = new vscode.McpStdioServerDefinition(root.label, program(), args, {}, groups || "read");
    server.cwd = vscode.Uri.file(root.path);
    return server;
  }

  async launch(root: Root): Promise<vscode.McpServerDefinition> {
    return this.mcpServer(root);
  }

  async close(): Promise<void> {
    const link = this.link;
    this.link = undefined;
    this.report(OFF);
    await link?.stop();
  }

  private async attached(): Promise<Link> {
    if (!roots().length) throw new Error(NO_FOLDER);
    const link = this.link;
    if (link && (await link.ready)) return link; // one that is starting automatically may yet decline
    return this.link && this.link !== link ? this.attached() : this.attach(false);
  }

  private async attach(automatic: boolean): Promise<Link> {
    let link: Link;
    const onStatus = (status: RootStatus[]) => this.link === link && this.report(summary(status));
    try {
      link = new Link(program(), automatic, this.stamps, this.review, onStatus);
    } catch (failure) {
      this.report({ state: "problem", detail: messageOf(failure) });
      throw failure;
    }
    this.link = link;
    if (!automatic) this.report({ state: "starting", detail: "Starting." });
    void link.ended.then(async (problem) => {
      const worked = await link.ready;
      if (this.link !== link) return;
      this.link = undefined;
      this.report(problem ? { state: "problem", detail: problem } : OFF);
      if (problem && worked && this.mayRestart()) await this.attach(false).catch(() => {});
    });
    if (await link.ready) return link;
    throw new Error((await link.ended) ?? "deskmate was stopped");
  }

  private mayRestart(): boolean {
    this.restarts = this.restarts.filter((time) => Date.now() - time < 60_000);
    return this.restarts.push(Date.now()) <= RESTARTS_A_MINUTE;
  }

  private report(health: Health): void {
    this.onHealth((this.health = health));
  }
}

function summary(status: RootStatus[]): Health {
  if (!status.length) return { state: "problem", detail: "The home folder and / are not served. Open a project." };
  const lines = status.map(({ root, connected, problem }) =>
    connected ? `Sharing unsaved text in ${root}` : (problem ?? `Waiting for a server for ${root}`),
  );
  const waiting = status.filter(({ connected }) => !connected);
  const state = waiting.some(({ problem }) => problem) ? "problem" : waiting.length ? "starting" : "on";
  return { state, detail: lines.join("\n") };
}

/** The command explains itself also when it fails, as with "no server is running here". */
function serverStatus(root: Root): Promise<string> {
  const options = { cwd: root.path, timeout: COMMAND_MS, windowsHide: true };
  return new Promise((resolve) => {
    execFile(program(), ["status"], options, (error, out, said) => resolve((out || said).trim() || messageOf(error)));
  });
}
