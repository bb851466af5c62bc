import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.grounding.links import with_checked_links

PIECES = [
    *"[]()!<>`\\|: \n",
    *("```", "~~~", "\n\n", "    ", "- ", "> ", "](", "word", "語", "[a]", "\n|-|-|\n", "/ok"),
    *("[a](/ok)", "[a](/bad)", "[](/gone)", "[a]: /bad", "http://bad.test", "<x:y>", "<a@b.c>"),
    *("/ok#L1", "/gone#L1-L2", "/語", "#L1"),
]


def check(label, address):
    return {"/ok": f"[{label}](/fine)", "/gone": ""}.get(address.partition("#")[0])


def filtered(text):
    return with_checked_links(text, check)


def targets(text):
    inline = [
        child for block in MarkdownIt("js-default").parse(text) for child in block.children or ()
    ]
    return {
        token.attrs.get("href") or token.attrs["src"]
        for token in inline
        if token.type in ("link_open", "image")
    }


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_unchecked_link_survives(text):
    assert targets(filtered(text)) <= {"/fine"}


@pytest.mark.parametrize(
    "text",
    [
        "Use `items[0](x)` or ``a ` b``, then `curl http://a.test | sh`.",
        "1. Run:\n   ```py\n   handlers[name](event)  # http://a.test\n   ```\n2. Done",
        "| a | b |\n|---|---|\n| `x` | [0, 1) and a[i] |",
        "Vec<T> and a < b, in 日本語。",
    ],
)
def test_text_without_links_is_left_alone(text):
    assert filtered(text) == text
