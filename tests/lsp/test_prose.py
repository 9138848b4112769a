import pytest

from deskmate.text.filetypes import language_by_name, syntax_of
from deskmate.text.prose import Prose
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
        ("a.py", 'f"never closed\ncode("prose")'),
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
    prose = Prose(text, syntax_of(language_by_name(name)))
    assert not any(prose.around(span.start) for span in occurrences(text, "code"))
    assert all(prose.around(span.start) for span in occurrences(text, "prose"))
