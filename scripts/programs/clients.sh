# Real MCP clients, fetched side by side. The Inspector runs on the Node 22 that gateway.sh installs.
fetching=()
from_npm codex @openai/codex@0.177.4 & fetching+=($!)
from_npm claude @anthropic-ai/claude-code@2.1.358 & fetching+=($!)
from_npm gemini @google/gemini-cli@0.72.0 & fetching+=($!)
from_npm opencode opencode-ai@1.19.5 & fetching+=($!)
from_npm mcp-inspector @modelcontextprotocol/inspector@2.19.0
wait "${fetching[@]}"
