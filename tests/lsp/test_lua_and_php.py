"""Members and variables in Lua and PHP, with their real servers. Each program is run after its renames."""

from tests.lsp.projects import compile_in, equip, tally

LUA = {
    "till.lua": "local M = {}\n\nfunction M:greet(name)\n  return self.word .. name\nend\n\n"
    'M.word = "hi "\n\nreturn M\n',
    "shop.lua": 'local till = require("till")\nlocal other = { greet = 1 }\n'
    'assert(till:greet("a") == "hi a" and other.greet == 1)\n',
}
PHP = {
    "Till.php": """<?php
namespace Yard;

interface Sum { public function total(): int; }

class Till implements Sum {
    public int $count = 1;
    public static int $made = 0;

    public function total(): int { return $this->count + self::$made; }

    public function add(int $cents): void { $this->count += $cents; echo "added $cents"; }
}
""",
    "shop.php": """<?php
spl_autoload_register(fn($class) => require substr($class, 5) . ".php");

use Yard\\{Sum, Till};

class Big extends Till { public function total(): int { return parent::total() + 1; } }

function twice(Sum $sum): int { return 2 * $sum->total(); }

$till = new \\Yard\\Till();
$till->add(cents: 2);
exit($till->count + twice(new Big()) + $till->total() + Till::$made - 10);
""",
}


def renames(desk, agent, *changes):
    for target, places in changes:
        new = f"{target.rpartition('#')[2].rpartition('.')[2]}2"
        answer = agent.call("refactor", target=target, rename=new)
        assert f"to {new} in {places} places" in answer and "no new errors" in answer, answer


def test_lua(desk):
    equip(desk, "lua-language-server", "lua").write(LUA)
    agent = desk.agent("--allow", "edit")
    assert tally(agent.call("usages", target="till.lua#greet")) == (2, 0)
    renames(desk, agent, ("till.lua#M.greet", 2), ("till.lua:7#word", 2), ("till.lua:3#name", 2))
    compile_in(desk, "lua", "shop.lua")


def test_php(desk):
    equip(desk, "intelephense", "php").write(PHP)
    agent = desk.agent("--allow", "edit")
    members = ("Till.count", 4), ("Till.made", 3), ("Big.total", 6), ("Till.php:12#cents", 4)
    renames(desk, agent, *members, ("Till.php#Till", 5))
    compile_in(desk, "php", "-d", "error_reporting=-1", "shop.php")
