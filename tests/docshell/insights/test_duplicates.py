import random
from itertools import combinations

from docshell.insights.duplicates import ALIKE, jaccard, near_duplicates, shingles
from store.page import Page


def prose(seed, words=300, letters="abcdefghijklmnop", space=" "):
    chance = random.Random(seed)
    return space.join("".join(chance.choices(letters, k=5)) for _ in range(words))


def groups(texts, fields=None, reads=None):
    def read(path):
        if reads is not None:
            reads.append(path)
        return texts[path].encode()

    pages = [Page(path, path, (), **(fields or {}).get(path, {})) for path in texts]
    return [group.files for group in near_duplicates(pages, read)]


def test_it_finds_the_pairs_that_comparing_every_pair_finds():
    texts = {}
    for n in range(60):
        texts[f"/{n}.md"] = prose(n)
        texts[f"/{n}-copy.md"] = prose(n, 300 - n) + prose(-n - 1, n)
    hashes = {path: shingles(text.encode()) for path, text in texts.items()}
    alike = [[a, b] for a, b in combinations(texts, 2) if jaccard(hashes[a], hashes[b]) >= ALIKE]
    assert 25 < len(alike) < 45
    assert sorted(groups(texts)) == sorted(alike)


def test_case_wrapping_and_script_do_not_hide_a_copy():
    japanese = prose(1, letters="あいうえおかきくけこ", space="")
    texts = {"/a": prose(1), "/b": prose(1, space="\n").upper(), "/c": japanese}
    assert groups(texts | {"/d": "前書き" + japanese}) == [["/a", "/b"], ["/c", "/d"]]


def test_stubs_old_versions_and_translations_are_no_duplicates():
    texts = {"/a": "# Soon", "/b": "# Soon", "/en": prose(1), "/fr": prose(1), "/v1": prose(1)}
    fields = {"/en": {"family": "x"}, "/fr": {"family": "x"}, "/v1": {"archived": True}}
    assert groups(texts, fields) == []


def test_pages_from_one_template_are_not_compared_pair_by_pair():
    texts, reads = {f"/{n}": prose(0, 210) + prose(n + 1, 90) for n in range(500)}, []
    assert groups(texts, reads=reads) == []
    assert len(reads) < 2 * len(texts)
