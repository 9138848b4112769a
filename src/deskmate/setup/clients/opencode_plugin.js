// Hands opencode's events to `deskmate hook`. Set-up puts `options` above this line.
import { spawn } from "node:child_process"

// Whatever goes wrong, the answer is empty and the tool goes ahead.
function ask(event) {
  return new Promise((resolve) => {
    const env = { ...process.env, ...options.env }
    const child = spawn(options.program, ["hook"], { env, stdio: ["pipe", "pipe", "ignore"] })
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.on("close", () => resolve(Buffer.concat(chunks).toString()))
    child.on("error", () => resolve(""))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

export const Deskmate = async ({ directory }) => {
  const tell = (name, session, more) => ask({ hook_event_name: name, session_id: session, cwd: directory, ...more })
  const tellOfTool = async (name, { tool, sessionID, callID }, args) =>
    options.tools[name].includes(tool) ? tell(name, sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args }) : {}

  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") await tell(event.type, event.properties.sessionID)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const { note } = await tell("chat.message", sessionID)
      if (!note || !parts.length) return
      const id = `${parts.at(-1).id}d` // parts are sorted by id
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: note, synthetic: true })
    },
    "tool.execute.before": async (call, { args }) => {
      const { refusal } = await tellOfTool("tool.execute.before", call, args)
      if (refusal) throw new Error(refusal)
    },
    "tool.execute.after": async (call, result) => {
      const { output, note } = await tellOfTool("tool.execute.after", call, call.args)
      if (output) result.output = output
      if (note) result.output += `\n\n${note}`
    },
  }
}
