"""What the set-ups of agents with hooks share."""

import re
import shlex
import shutil
from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from deskmate.bridge.hook_clients import HookClient
from deskmate.setup.agents import AgentSetup, places
from deskmate.setup.files import shown
from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.formats.syntax import look_up
from deskmate.setup.integration import Limit, program
from deskmate.setup.plan import Amendment, SetupPlan, values_in
from deskmate.system.shells import path_word

_OUR_COMMAND = re.compile(r"""deskmate(?i:\.exe)?['"]? hook(?:$| [A-Z_]+=)""")


class HookedSetup(AgentSetup):
    """The entry, then the approvals, then the hooks. They are taken out in the opposite order."""

    def install(self, plan: SetupPlan, groups: list[str]) -> None:
        super().install(plan, groups)
        self.approve(plan, groups)
        self.add_hooks(plan) if plan.with_hooks else self.remove_hooks(plan)

    def remove(self, plan: SetupPlan) -> None:
        self.remove_hooks(plan)
        self.revoke(plan)
        super().remove(plan)

    def limits(self, root: str | None) -> Iterator[Limit]:
        programs = self.hook_programs()
        if not programs:
            yield Limit("note", "it has no hooks, so its own tools do not see unsaved text or hear of new errors")
        elif missing := [name for name in programs if not shutil.which(name)]:
            yield Limit("fail", f"its hooks' command {missing[0]} does not exist")
        yield from self.switched_off(root, has_hooks=bool(programs))

    def approve(self, plan: SetupPlan, groups: list[str]) -> None:
        """Let the read-only tools run without a question."""

    def revoke(self, plan: SetupPlan) -> None:
        """Take the approvals back."""

    @abstractmethod
    def add_hooks(self, plan: SetupPlan) -> None: ...

    @abstractmethod
    def remove_hooks(self, plan: SetupPlan) -> None: ...

    @abstractmethod
    def hook_programs(self) -> list[str]:
        """The program that each installed hook runs."""

    def switched_off(self, root: str | None, *, has_hooks: bool) -> Iterator[Limit]:
        """Where the client's own settings keep it from using what is installed."""
        return iter(())


class JsonHooksSetup(HookedSetup):
    """For a client with `hooks.EVENT`, a list of matchers with their commands, in a JSON file."""

    client: HookClient
    hooks_path: Path

    def add_hooks(self, plan: SetupPlan) -> None:
        plan.amend(self._amendment(), partial(self._with_hooks, wanted=True))

    def remove_hooks(self, plan: SetupPlan) -> None:
        plan.take_back(self._amendment())

    def hook_programs(self) -> list[str]:
        return [shlex.split(command)[0] for command in self.hook_commands().values()]

    def hook_commands(self) -> dict[tuple[str, int], str]:
        """Ours, by event and place in its list."""
        values = values_in(self.hooks_path, Jsonc())
        lists = {event: look_up(values, ("hooks", event)) for event in self.client.events}
        return {
            (event, index): group["hooks"][0]["command"]
            for event, groups in lists.items()
            for index, group in enumerate(groups if isinstance(groups, list) else [])
            if _is_ours(group)
        }

    def hooks_off(self, setting: str, path: Path) -> Limit:
        return Limit("warn", f"it runs none of our hooks, because of {setting}", f"change that in {shown(path)}")

    def _amendment(self) -> Amendment:
        return Amendment(self.hooks_path, Jsonc(), "hooks", partial(self._with_hooks, wanted=False))

    def _with_hooks(self, text: str, wanted: bool) -> str:
        for event in self.client.events:
            text = Jsonc().put_items(text, ("hooks", event), [self._group(event)] if wanted else [], _is_ours)
        return text

    def _group(self, event: str) -> dict[str, Any]:
        variables = [f"{name}={path_word(value)}" for name, value in places().items()]  # shells differ on a prefix
        command = " ".join([path_word(program()), "hook", *variables])
        tools = self.client.tools_at(event)
        return ({"matcher": "|".join(tools)} if tools else {}) | {"hooks": [{"type": "command", "command": command}]}


def _is_ours(group: object) -> bool:
    match group:
        case {"hooks": [{"command": str(command)}]}:
            return bool(_OUR_COMMAND.search(command))
    return False
