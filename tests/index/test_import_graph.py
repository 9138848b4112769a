"""Who imports whom, from the index and without it."""

import asyncio

import pytest

from deskmate.base.parts import Parts
from deskmate.documents.tree import Tree
from deskmate.index.finder import Finder
from deskmate.index.import_graph import ImportGraph
from deskmate.settings.source import Root

FILES = {
    "shop/__init__.py": "",
    "shop/till.py": "from . import tax\n",
    "shop/tax.py": "# import shop.till\n",
    "cli.py": "def main():\n    import shop.till\n    import shop.rates\n",
    "web/app.ts": "import { a } from '@/cart'\n",
    "web/cart/index.ts": "export const a = 1\n",
    "web/old/cart.ts": "export const a = 1\n",
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./web/*"]}}}',
}


@pytest.mark.parametrize("mode", ["always", "off"])
def test_the_graph_follows_changes_new_files_and_aliases(desk, monkeypatch, mode):
    monkeypatch.setenv("HOME", str(desk.home))
    desk.configure({"server.index": mode})
    desk.write(FILES)

    async def importers(parts, name):
        finder = parts.get(Finder)
        finder.notice(await parts.get(Tree).catch_up())
        assert await finder.index.complete(30) == (mode == "always")
        graph = await parts.get(ImportGraph).current()
        return sorted(map(parts.get(Root).inside, graph.importers(str(desk.root / name))))

    async def run():
        parts = Parts(Root(str(desk.root)))
        assert await importers(parts, "shop/till.py") == ["cli.py"]
        assert await importers(parts, "shop/tax.py") == ["shop/till.py"]
        assert await importers(parts, "web/cart/index.ts") == ["web/app.ts"]
        desk.write({"shop/till.py": "\n", "shop/tax.py": "import shop.till\n"})
        assert await importers(parts, "shop/tax.py") == []
        assert await importers(parts, "shop/till.py") == ["cli.py", "shop/tax.py"]
        desk.write({"tsconfig.json": FILES["tsconfig.json"].replace("web/", "web/old/")})
        assert await importers(parts, "web/old/cart.ts") == ["web/app.ts"]
        desk.write({"shop/rates.py": ""})
        assert await importers(parts, "shop/rates.py") == ["cli.py"]
        await parts.aclose()

    asyncio.run(run())
