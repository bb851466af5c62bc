# ruff: noqa: E501
# A page or a case reads best on one line.

import io
import json

import pytest
import yaml
from docutils.core import publish_doctree

from tests.ingest.render.support import body, everything, render, text


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("*a* ``b<c>`` :class:`~x.Y` :pep:`8` :novel:`z`", "*a* `b<c>` `Y` [PEP 8](https://peps.python.org/pep-0008/) `z`"),
        (".. code-block:: make\n   :linenos:\n\n   a:\n   \tb\tc\n\n   .. d", "```make\na:\n\tb\tc\n\n.. d\n```"),
        ("Run::\n\n    a\n      b", "Run:\n\n```\na\n  b\n```"),
        (".. note:: See x_ and\n   |y|.\n\n.. _x: https://x.example\n.. |y| replace:: why", "**Note:**\n\nSee [x](https://x.example) and\nwhy."),
        (".. versionadded:: 2.0\n   Now.", "**Added in version 2.0**\n\nNow."),
        (".. py:function:: f(a)\n\n   Does.\n\n   :param a: One.", "## `f`\n\n`f(a)`\n\nDoes.\n\n**Parameters:**\n\n- `a`: One."),
        (".. secret\n   secret\n\n.. only:: internal\n\n   secret\n\n.. only:: not latex\n\n   Shown.", "Shown."),
        ("==  ==\na   b\n==  ==\n1   2\n==  ==", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        (".. list-table::\n   :header-rows: 1\n\n   * - a\n     - b\n   * - 1\n     - ``2``", "| a | b |\n| --- | --- |\n| 1 | `2` |"),
        ("#. a\n#. b", "1. a\n2. b"),
    ],
)  # fmt: skip
def test_rst(written, expected):
    assert body(written, "page.rst") == expected


def test_rst_leaves_docutils_as_it_was():
    written = "- .. note:: :sup:`2`\n\n  - .. tip:: :kbd:`Esc`"
    ours = body(written, "page.rst")
    theirs = publish_doctree(written, settings_overrides={"report_level": 5}).pformat()
    assert "<note>" in theirs and "<superscript>" in theirs
    assert body(written, "page.rst") == ours and "**Tip:**" in ours and "`Esc`" in ours


def test_rst_references_and_includes():
    rendering = render({
        "docs/index.rst": "Home\n====\n\n:ref:`part`\n\n.. toctree::\n\n   b\n\n.. literalinclude:: ../a.py\n   :pyobject: g",
        "docs/b.rst": "Bee\n===\n\n.. _part:\n\nThe part\n--------\n\n.. include:: ../NEWS.rst",
        "docs/c.rst": ":orphan:\n:draft:\n\nsecret",
        "NEWS.rst": "News\n----\n",
        "a.py": "def f():\n    pass\n\ndef g():\n    return 1\nx = 1\n",
    }, root="docs")  # fmt: skip
    assert text(rendering, "/index.rst") == (
        "# Home\n\n[The part](/b.rst#the-part)\n\n- [Bee](/b.rst)\n"
        "  - [The part](/b.rst#the-part)\n  - [News](/b.rst#news)\n\n```py\ndef g():\n    return 1\n```\n"
    )
    assert text(rendering, "/b.rst") == "# Bee\n\n## The part\n\n## News\n"
    assert rendering.left_out == {"draft": 1}


def test_html_keeps_the_main_content_only():
    page = """<html lang="de"><head><title>T | Site</title><style>p {}</style></head><body>
      <nav>secret</nav><main><section id="top"><h1>Title<a class="headerlink" href="#top">¶</a></h1>
      <p>One <b>two</b>
         <a href="b.html">three</a> <code>a&lt;b</code><!-- secret --></p><p hidden>secret</p>
      <ol><li><p>Run</p><pre><code class="language-sh"><span>a</span>\n\tb</code></pre></li>
      <li>Stop</li></ol></section></main><footer>secret</footer></body></html>"""
    hidden = '<meta name="robots" content="noindex">secret'
    rendering = render({"a.html": page, "b.html": "", "c.html": hidden})
    assert text(rendering, "/a.html") == (
        "# Title\n\nOne **two** [three](/b.html) `a<b`\n\n1. Run\n\n   ```sh\n   a\n   \tb\n   ```\n2. Stop\n"
    )
    page = rendering.pages["/a.html"]
    assert (page.language, page.headings[0].anchor, rendering.left_out) == (
        "de",
        "top",
        {"noindex": 1},
    )


def test_notebook():
    outputs = [{"text": ["\x1b[1m1\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Title\n", "![A cat](attachment:a.png)"]},
        {"cell_type": "code", "source": ["# note\n", "print(1)"], "outputs": outputs},
        {"cell_type": "code", "source": "secret", "metadata": {"tags": ["remove-cell"]}},
    ]
    notebook = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}})
    assert (
        body(notebook, "a.ipynb")
        == "# Title\nA cat\n\n```python\n# note\nprint(1)\n```\n\n```output\n1\n```"
    )


def test_plain_text_is_not_read_as_markup():
    assert body("a <b>c</b>\n\n\n<!-- d -->", "page.txt") == "a <b>c</b>\n\n\n<!-- d -->"


def test_pdf():
    pypdf = pytest.importorskip("pypdf", reason="needs the pdf extra")
    names = pypdf.generic.NameObject
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(200, 200)
    content = pypdf.generic.DecodedStreamObject()
    content.set_data(b"BT /F1 12 Tf 10 100 Td (Hello there) Tj ET")
    page.replace_contents(content)
    font = pypdf.generic.DictionaryObject(
        {names("/Subtype"): names("/Type1"), names("/BaseFont"): names("/Helvetica")}
    )
    fonts = pypdf.generic.DictionaryObject({names("/F1"): font})
    page[names("/Resources")] = pypdf.generic.DictionaryObject({names("/Font"): fonts})
    writer.write(data := io.BytesIO())
    rendering = render({"a.pdf": data.getvalue(), "b.pdf": b"not one"})
    assert text(rendering, "/a.pdf") == "# A\n\n## Page 1\n\nHello there\n"
    assert rendering.failed == {"/b.pdf"}


def test_source_code_is_unchanged_and_cut_at_definitions():
    code = "import os\r\n\r\n# Why\r\n@cached\r\ndef f():\r\n    pass\r\n\r\nclass G:\r\n    x = 1"
    assert render({"a.py": code}).pages == {}
    rendering = render({"a.py": code, "b.md": "", "c.png": b"\xff"}, include=("*.py",))
    assert (list(rendering.pages), text(rendering, "/a.py")) == (["/a.py"], code)
    assert [chunk.context for chunk in rendering.chunks.values()] == [
        "a.py",
        "a.py > f",
        "a.py > G",
    ]


NODE = {"$ref": "#/components/schemas/Node"}
SPEC = {
    "openapi": "3.1.0",
    "paths": {
        "/nodes/{id}": {
            "parameters": [
                {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
            ],
            "get": {
                "operationId": "getNode",
                "summary": "Get a node",
                "responses": {
                    "200": {
                        "description": "Found.",
                        "content": {"application/json": {"schema": NODE}},
                    }
                },
            },
            "delete": {"responses": {"204": {"$ref": "#/components/responses/Loop"}}},
        }
    },
    "components": {
        "responses": {"Loop": {"$ref": "#/components/responses/Loop"}},
        "schemas": {
            "Node": {
                "type": "object",
                "properties": {"kids": {"type": "array", "items": NODE, "description": "Below."}},
            }
        },
    },
}


@pytest.mark.parametrize(("name", "dump"), [("api.json", json.dumps), ("api.yaml", yaml.safe_dump)])
def test_openapi(name, dump):
    rendering = render({name: dump(SPEC), "package.json": "{}"}, {f"/{name}": ["staff"]})
    assert list(rendering.pages) == [f"/{name}", "/api/get-node.md", "/api/delete-nodes-id.md"]
    assert {page.access for page in rendering.pages.values()} == {(("staff",),)}
    assert text(rendering, f"/{name}") == dump(SPEC)
    assert text(rendering, "/api/get-node.md") == (
        "# Get a node\n\n`GET /nodes/{id}`\n\n- Operation ID: `getNode`\n\n"
        "## Parameters\n\n- `id` (path, string, required)\n\n## Responses\n\n### 200\n\nFound.\n\n"
        "- `application/json` (Node object)\n  - `kids` (array of Node object): Below.\n"
    )


def test_hidden_operation_is_in_no_page_and_not_in_the_file():
    spec = SPEC | {"paths": SPEC["paths"] | {"/secret": {"get": {"x-excluded": True}}}}
    rendering = render({"api.json": json.dumps(spec)})
    assert "secret" not in everything(rendering)
    assert json.loads(text(rendering, "/api.json")) == SPEC


@pytest.mark.parametrize("reference", ["GET /nodes/{id}", "/openapi.json GET /nodes/{id}"])
def test_mintlify_page_shows_the_operation_it_names(reference):
    page = body(f"---\nopenapi: {reference}\n---", "a.mdx", {"openapi.json": json.dumps(SPEC)})
    assert page.startswith("# Get a node\n") and "Below." in page


def test_broken_specification_keeps_its_pages():
    known = render({"api.json": json.dumps(SPEC)}).pages
    assert render({"api.json": json.dumps(SPEC)[:-1]}, known=known).failed == set(known)
