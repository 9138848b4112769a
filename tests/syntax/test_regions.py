import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name
from deskmate.text.words import occurrences


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'f"prose {code["prose"].code} {f"{code} prose"} {{prose}}" + code  # prose'),
        (
            "a.py",
            "f'{code:{code}} prose\\' {code:#x} {code[1:code]} { {code: code} }' + rf'\\{code}' + 'prose {prose}'",
        ),
        ("a.py", 'f"""prose " {\n  code  # prose\n}""" + f"{code:prose\'} {code}"'),
        ("a.py", 'f"never closed\ncode(code)'),
        ("a.ts", "const f = () => /\\/*$/.test(code); code.total() // prose"),
        ("a.jsx", "f(<p>prose/*</p>); code.total()"),
        ("a.php", "<?php f(\"prose $code {$code->code}\", 'prose $prose'); // prose"),
        ("a.cs", 'f($"prose {code}", @"prose"); // prose'),
        ("a.java", 'class A { String code = "prose"; /* prose */ }'),
        ("a.zig", "  // prose\ncode();"),
        ("a.rs", 'f::<\'a>(code, "prose {code} {{prose}} {code:?}", r#"prose"#, code); // prose'),
        ("a.go", "f(`prose\n\"`, code, '\"', code) /* prose */"),
        ("a.cpp", '#include <prose.h>\nf(R"x(prose")x", code, 1 < code); // prose'),
        ("a.ts", "f(`prose ${code}`, /prose'/, code / 2, 'prose')"),
        ("a.tsx", "<p>It's {code}, isn't it, {code}'s {code}'s http://a.test {code}</p>; // prose"),
        ("a.kt", 'f("prose", "${code}", code) // prose'),
        ("a.rb", 'f("prose", "#{code}", code) # prose'),
        ("a.sh", 'echo "prose" "$code" ${#code} # prose'),
        ("a.lua", "f('prose', code) --[[ prose\nprose ]] code"),
    ],
)
def test_what_a_string_interpolates_is_code(name, text):
    parsed = Parsed(text, language_by_name(name))
    assert not any(parsed.prose_at(span.start) for span in occurrences(text, "code"))
    assert all(parsed.prose_at(span.start) for span in occurrences(text, "prose"))


def test_each_kind_of_region():
    text = 'lazy import a\n"b"\nf(c=d, e="g")  # h\n'
    kinds = [Parsed(text, "python").region_at(next(occurrences(text, name)).start).kind for name in "abcdgh"]
    assert kinds == ["import", "docstring", "keyword_argument", "code", "string", "comment"]
    assert Parsed("x = {a: 1}", "javascript").region_at(5).kind == "key"


@given(st.text("aé€😀\ud800 ", max_size=8), st.sampled_from(["\n", "\r\n", "\r"]))
def test_offsets_count_characters(noise, ending):
    text = f"x = '{noise}'  # {noise}{ending}def é(): return '{noise}'"
    parsed = Parsed(text, "python")
    function = parsed.declarations[1]
    assert function.span == (text.index("def é"), len(text))
    assert parsed.node_at(function.name_span).text == function.name == "é"
