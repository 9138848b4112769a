"""Which names an ES module would use before they are initialised, by the order in which modules are evaluated."""

import asyncio
from typing import NamedTuple

from deskmate.languages.files import FileSet
from deskmate.languages.javascript.modules import JavaScriptModules
from deskmate.languages.javascript.symbol_move import scopes
from deskmate.languages.javascript.symbol_move.module import EsModule
from deskmate.text.positions import Span

Binding = tuple[str, str]  # a file, and a name that it declares
_CHAIN_LIMIT = 20


class EarlyUse(NamedTuple):
    """`user` needs a name while it is evaluated, and `module` has not been yet. Both are files."""

    user: str
    module: str
    name: str


class EvaluationOrder:
    """A module is evaluated after its imports, but for those that are waiting for it."""

    def __init__(self, files: FileSet) -> None:
        self._modules = JavaScriptModules(files)
        self._read: dict[str, EsModule | None] = {}
        self._edges: dict[str, list[str]] = {}
        self._needs: dict[str, set[Binding]] = {}

    def module(self, path: str) -> EsModule | None:
        if path not in self._read:
            source = self._modules.files.read(path)
            is_ours = source and source.language.family == "javascript" and source.tree
            self._read[path] = EsModule(source, path) if source and is_ours else None
        return self._read[path]

    def target(self, specifier: str, importer: str) -> str:
        return next(iter(self._modules.resolve(specifier, importer)), "")

    async def order(self, entry: str) -> list[str]:
        started, done, stack = {entry}, [], [(entry, iter(self._imports(entry)))]
        while stack:
            wanted = next(stack[-1][1], None)
            if wanted is None:
                done.append(stack.pop()[0])
            elif wanted not in started:
                started.add(wanted)
                stack.append((wanted, iter(self._imports(wanted))))
                await asyncio.sleep(0)
        return done

    async def circle_of(self, path: str) -> list[str]:
        """The modules that it loads and that load it."""
        loaded, found = await self.order(path), [path]
        for member in found:
            found += [each for each in loaded if member in self._imports(each) and each not in found]
        return found

    async def early_uses(self, entry: str, users: list[str]) -> list[EarlyUse]:
        order = {path: number for number, path in enumerate(await self.order(entry))}
        found = []
        for user in filter(order.__contains__, users):
            needs = sorted(self._needed_at_load(user))
            found += [EarlyUse(user, path, name) for path, name in needs if order.get(path, -1) > order[user]]
            await asyncio.sleep(0)
        return found

    def binding(self, path: str, exported: str, depth: int = 0) -> Binding | None:
        """Through re-exports."""
        module = self.module(path) if depth < _CHAIN_LIMIT else None
        if not module:
            return None
        if exported == "default" and module.default_name:
            return self.local(module, module.default_name, depth)
        for item in module.export_items:
            if item.children[-1].text == exported:
                return self.local(module, item.children[0].text, depth)
        if exported in module.declarations and exported in module.exported:
            return path, exported
        passing = [i for i in module.static_imports if i.exported and exported == i.binding]
        passing = passing or [i for i in module.static_imports if i.name == "*" and depth < _CHAIN_LIMIT // 4]
        names = ((self.target(i.module, path), i.name if i.binding else exported) for i in passing)
        return next(filter(None, (self.binding(file, name, depth + 1) for file, name in names)), None)

    def local(self, module: EsModule, name: str, depth: int = 0) -> Binding | None:
        if imported := module.bindings.get(name):
            return self.binding(self.target(imported.module, module.path), imported.name, depth + 1)
        return (module.path, name) if name in module.declarations else None

    def _imports(self, path: str) -> list[str]:
        """A compiler drops an import that only types use."""
        if path not in self._edges:
            module, found = self.module(path), []
            for imported in module.static_imports if module else ():
                target = "" if imported.type_only else self.target(imported.module, path)
                if module and target and target not in found:
                    is_kept = imported.exported or not imported.binding or not path.endswith(("ts", "tsx"))
                    if is_kept or any(not use.is_type for use in module.uses(imported.binding)):
                        found.append(target)
            self._edges[path] = found
        return self._edges[path]

    def _needed_at_load(self, path: str) -> set[Binding]:
        """With all that the functions and classes use which it calls meanwhile."""
        if path not in self._needs:
            needs: set[Binding] = set()
            called: list[Binding] = []
            if module := self.module(path):
                self._add_uses(module, None, needs, called)
            for file, name in called:
                if other := self.module(file):
                    self._add_uses(other, name, needs, called)
            self._needs[path] = {binding for binding in needs if not self._is_hoisted(binding)}
        return self._needs[path]

    def _add_uses(self, module: EsModule, caller: str | None, needs: set[Binding], called: list[Binding]) -> None:
        """Those in one declaration, or else those that run when the module does."""
        spans = [Span(0, len(module.text))]
        if caller:
            spans = [span for each in module.declarations[caller] for span in scopes.run_by_call(each)]
        for name in module.words_in(spans):
            if name not in module.bindings and name not in module.declarations:
                continue
            for use in module.uses_in(name, spans):
                if use.is_type or not (caller or use.at_load):
                    continue
                imported, member = module.bindings.get(name), module.member_after(use.span)
                if imported and not imported.name and member:
                    binding = self.binding(self.target(imported.module, module.path), member.text)
                else:
                    binding = self.local(module, name)
                if binding:
                    needs.add(binding)
                    if use.calls and binding not in called:
                        called.append(binding)

    def _is_hoisted(self, binding: Binding) -> bool:
        module = self.module(binding[0])
        declarations = map(scopes.declaration_of, module.declarations[binding[1]] if module else ())
        return all(each and each.kind in (*scopes.HOISTED, *scopes.TYPE_DECLARATIONS) for each in declarations)
