"""A denied file is shown to a language server as empty, which must not pass for errors in its importers."""

from tests.lsp.projects import equip


def test_importing_a_denied_file_is_no_error(desk):
    equip(desk, "tsc").configure({"mcp.deniedPaths": ["**/private.*"]})
    desk.write(
        {
            "private.py": "KEY = 1\n",
            "named.py": "from private import KEY\nprint(KEY + 1, slip)\n",
            "starred.py": "from private import *\nprint(KEY)\n",
            "tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es2020"]}}',
            "private.ts": "export const key = 1;\n",
            "app.ts": 'import { key } from "./private";\nexport const next = key + 1;\n',
        }
    )
    answer = desk.agent().call("diagnostics")
    assert answer.startswith("1 error, 0 warnings") and "`slip`" in answer
    assert "1 file not checked (starred.py): it takes names from a denied file" in answer


def test_another_module_in_the_same_import_is_still_checked(desk):
    desk.write({"../outside.py": "KEY = 1\n", "app.py": "import linked, os.nonesuch\n"})
    (desk.root / "linked.py").symlink_to(desk.base / "outside.py")
    answer = desk.agent().call("diagnostics")
    assert answer.startswith("1 error") and "`os.nonesuch`" in answer
