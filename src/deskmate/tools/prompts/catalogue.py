"""Every prompt, and which of them a client gets."""

from collections.abc import Mapping

from deskmate.base.activity import Activity
from deskmate.base.errors import BadInput, DeskmateError, UnknownTool
from deskmate.base.parts import Parts
from deskmate.documents.tree import Tree
from deskmate.settings.access import Client
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.tools.prompts.branch import DESCRIBE_PR, REVIEW_CHANGES
from deskmate.tools.prompts.diagnose import DIAGNOSE
from deskmate.tools.prompts.prompt import CallTool, Prompt, PromptTools
from deskmate.vcs.repository import Repositories
from deskmate.vcs.revisions import ref_names

PROMPTS = (DESCRIBE_PR, REVIEW_CHANGES, DIAGNOSE)
_ARGUMENT_LIMIT = 200_000


class Prompts:
    """Call it from outside the gate: each tool that a prompt uses goes through the runner itself."""

    def __init__(self, parts: Parts, root: Root, tree: Tree, policy: PathPolicy, repositories: Repositories) -> None:
        self._parts, self._root, self._tree, self._policy, self._repositories = parts, root, tree, policy, repositories

    def listed(self, client: Client) -> list[Prompt]:
        tools = PromptTools(self._parts, client, Activity(client.env))
        return [prompt for prompt in PROMPTS if tools.may_use(prompt.tool)]

    async def get(self, name: str, given: Mapping[str, str], client: Client, call_tool: CallTool) -> str:
        prompt = self._named(name, client)
        known = [parameter.name for parameter in prompt.parameters]
        for key, value in given.items():
            if key not in known:
                raise BadInput(f"{name} has no argument {key[:100]}. The arguments are: {', '.join(known)}")
            if len(value) > _ARGUMENT_LIMIT:
                raise BadInput(f"`{key}` has at most {_ARGUMENT_LIMIT} characters")
        filled = {key: value for key, value in given.items() if value.strip()}
        text = await prompt.write(filled, PromptTools(self._parts, client, Activity(client.env), call_tool))
        return text.encode(errors="replace").decode()

    async def complete(self, name: str, argument: str, typed: str, client: Client) -> list[str]:
        """Nothing, if the client may not use the tool that would list these."""
        kind = next((p.completes for p in self._named(name, client).parameters if p.name == argument), "")
        tools = PromptTools(self._parts, client, Activity(client.env))
        try:
            if kind == "revision":
                values = await tools.like("git", self._revisions)
            else:
                values = await tools.like("read", lambda: self._paths(typed)) if kind else []
        except DeskmateError:
            return []
        found = [value.encode(errors="replace").decode() for value in values if typed.lower() in value.lower()]
        return sorted(found, key=lambda value: not value.startswith(typed))

    def _named(self, name: str, client: Client) -> Prompt:
        if not (prompt := next((prompt for prompt in PROMPTS if prompt.name == name), None)):
            raise UnknownTool(f"Unknown prompt {name[:100]}. The prompts are: {', '.join(p.name for p in PROMPTS)}")
        if prompt not in self.listed(client):
            raise UnknownTool(f"The prompt {name} needs the tool {prompt.tool}, which this client may not use.")
        return prompt

    async def _revisions(self) -> list[str]:
        return await ref_names(await self._repositories.main())

    async def _paths(self, typed: str) -> list[str]:
        """One folder at a time, as a shell does."""
        names = set()
        for path in self._tree.files():
            if (name := self._root.relative(path)).startswith(typed):
                names.add(name[: name.find("/", len(typed)) + 1 or None])
        return sorted(name for name in names if not self._policy.denial(self._root.absolute(name)))
