"""Documents live long and are many, so only the latest keep their syntax trees."""

from deskmate.syntax.parsed import Parsed

TEXT = "size = 1\n" + "# " + "x" * 100_000 + "\n"


def test_a_loop_over_many_documents_keeps_few_trees_and_a_held_node_stays_one_of_its_tree():
    sources = [Parsed(TEXT, "python", is_cached=True) for _ in range(60)]
    held = sources[0].node_at(0)
    assert all(source.root for source in sources)
    assert sum(source.memory for source in sources) < 50 << 20
    assert sources[0].node_at(0) == held
    assert sources[1].node_at(0).text == "size"
