from hypothesis import given
from hypothesis import strategies as st

from deskmate.analysis.target_syntax import Spelling, spellings

paths = st.text("ab/.:#- é1%", min_size=1, max_size=12).map(lambda stem: f"x{stem}.py")
numbers = st.integers(1, 10**6)
names = st.from_regex(r"[a-z_]{1,5}(\.[a-z_]{1,5})?", fullmatch=True)


@given(paths, numbers, numbers, names, st.sampled_from(["", " rev=0123abcd", " rev=0123abcd [unsaved]", " [conflict]"]))
def test_whatever_is_printed_can_be_read_back(path, first, second, name, tail):
    forms = {
        path: Spelling(path),
        f"{path}:{first}": Spelling(path, first),
        f"{path}:{first}-{second}": Spelling(path, first, second),
        f"{path}:{first}:{second}": Spelling(path, first, column=second),
        f"{path}:{first}#{name}": Spelling(path, first, name=name),
        f"{path}#{name}": Spelling(path, name=name),
    }
    for text, meaning in forms.items():
        assert meaning in spellings(text + tail)
