import asyncio

import httpx

from agent.docs import Docs, DocsCaller


def test_many_pages_come_whole_and_only_from_the_callers_view_and_folder(site):
    pages = {f"/many/{n}.md": f"# Page {n}\n" for n in range(120)}
    site.publish(pages | {"/outside.md": "# Outside\n"}, {"/many/7.md": ["staff"]})

    async def read(*groups):
        async with httpx.AsyncClient(base_url=site.client.base_url, verify=False) as client:
            caller = DocsCaller("visitor:ann", frozenset(groups))
            docs = Docs(client, site.app.state.tokens.issue, caller, "/many")
            found = await docs.pages([*pages, *pages, "/many/gone.md", "/outside.md"])
            assert found[0] == await docs.page("/many/0.md")
            return [(page.file, page.text) for page in found]

    assert asyncio.run(read("staff")) == list(pages.items())
    assert asyncio.run(read()) == [page for page in pages.items() if page[0] != "/many/7.md"]
    assert site.client.post("/pages", json={"paths": list(pages)}).status_code == 422
