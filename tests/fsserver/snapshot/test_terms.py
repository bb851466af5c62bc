from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rank_bm25 import BM25Plus

from fsserver.snapshot.index.keywords import B, Corpus
from fsserver.snapshot.index.segment import Segment
from fsserver.snapshot.index.term_index import TermIndex
from fsserver.snapshot.index.terms import count_terms, hashes, terms


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("ray.data.from_items(x)", "ray.data.from_items"),
        ("ray.data.from_items(x)", "data.from_items"),
        ("ray.data.from_items(x)", "item"),
        ("maxRetries", "max_retries"),
        ("HTTPException", "http exception"),
        ("HTTPException", "httpexception"),
        ("auto-scaling", "autoscaling"),
        ("use --dry-run.", "--dry-run"),
        ("since v2.6.1", "2.6.1"),
        ("since 2.6.1", "2.6"),
        ("C++, C#", "c++ c#"),
        ("page#anchor, count++", "page count"),
        ("Café", "cafe"),
        ("ＡＰＩ ｻｰﾊﾞｰ", "api サーバ"),
        ("使用map_batches函数", "map_batches"),
        ("數據庫連接", "数据库"),
        ("数据库连接", "數據庫"),
        ("서버를 시작합니다", "서버"),
        ("настройками", "настройка"),
        ("“quoted”—text", "text quoted"),
        ("हिन्दी भाषा", "हिन्दी"),
    ],
)
def test_text_has_every_term_of_a_query_for_it(text, query):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


@pytest.mark.parametrize(
    ("text", "query"), [("1.12", "11.2"), ("force", "--force"), ("C", "C++"), ("-v", "-V")]
)
def test_near_misses_lack_a_term(text, query):
    assert not set(terms(query)) <= set(terms(text))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text() | st.text("aB1_-.+# é語"), max_size=4))
def test_counting_in_bulk_agrees_with_counting_each_text(texts):
    keys, counts = count_terms(texts)
    for text, column in zip(texts, counts.toarray().T, strict=True):
        found = {key: count for key, count in zip(keys.tolist(), column, strict=True) if count}
        assert found == Counter(hashes(terms(text)).tolist())


@pytest.mark.parametrize("k1", [1.2, 4])
def test_scores_are_those_of_rank_bm25_on_the_counted_documents(k1):
    random = np.random.default_rng(0)
    words = ["run", "running", "max_size", "the", "v1.2", "設定", *(f"w{n}" for n in range(40))]
    texts = [" ".join(random.choice(words, random.integers(1, 60))) for _ in range(90)]
    places = np.arange(len(texts))
    segments = [Segment.of(texts[low:high]) for low, high in ((0, 60), (60, 70), (70, 90))]
    index = TermIndex.of(segments, places, places, len(texts))
    copies = random.integers(0, 3, len(texts))
    counted = np.repeat(places, copies)
    # Without its delta, BM25+ is BM25 with a term weight that is never negative.
    oracle = BM25Plus([terms(texts[n]) for n in counted], k1=k1, b=B, delta=0)
    for query in ("runs", "the max_size w3", "1.2 設定 absent"):
        keys = hashes(terms(query))
        ours = Corpus.of(index.lengths, copies, k1).bm25(index.postings(keys), np.ones(len(keys)))
        np.testing.assert_allclose(ours[counted], oracle.get_scores(terms(query)), rtol=1e-5)
