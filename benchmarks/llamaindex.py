"""LlamaIndex's hybrid retriever as a peer: BM25 and vectors in Chroma, joined by reciprocal rank.

It cuts chunks of 256 tokens that overlap by 20, and embeds each with its file's path, as
LlamaIndex's reader would. Its ingestion pipeline skips unchanged files. Its BM25 index cannot be
updated, so `load` builds that anew. No model writes further queries.

It is no dependency of the project, whose PyStemmer its BM25 package does not admit. The first run
installs it into the data folder, and it is imported after our own packages, so that both sides use
the same Chroma, ONNX Runtime and stemmer.
"""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import chromadb
import numpy as np

PEER = "LlamaIndex"
PACKAGES = (
    "llama-index-core==0.14.26",
    "llama-index-retrievers-bm25==0.8.0",
    "llama-index-vector-stores-chroma==0.6.0",
)
WEIGHTS = "onnx/model_quantized.onnx"
"""The file of MiniLM that docshell runs by default."""

Embed = Callable[[Sequence[str]], np.ndarray]


def install(data: Path) -> None:
    folder = str(data / ".llamaindex")
    # NLTK refuses data files that are hard links, which uv makes by default.
    target = ["--python", sys.executable, "--target", folder, "--link-mode", "copy"]
    subprocess.run(["uv", "pip", "install", "--quiet", *target, *PACKAGES], check=True)
    sys.path.append(folder)


class LlamaIndex:
    """Call `install` first. Queries go to `embed`, and chunks too unless `passages` is given."""

    def __init__(self, folder: Path, embed: Embed, passages: Embed | None = None) -> None:
        from llama_index.core.embeddings import BaseEmbedding
        from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
        from llama_index.core.node_parser import SentenceSplitter
        from llama_index.core.storage.docstore import SimpleDocumentStore
        from llama_index.vector_stores.chroma import ChromaVectorStore, base

        class GivenEmbedding(BaseEmbedding):
            def _get_query_embedding(self, query: str) -> list[float]:
                return embed([query])[0].tolist()

            async def _aget_query_embedding(self, query: str) -> list[float]:
                return self._get_query_embedding(query)

            def _get_text_embedding(self, text: str) -> list[float]:
                return self._get_text_embeddings([text])[0]

            def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
                return (passages or embed)(texts).tolist()

        self.client: Any = chromadb.PersistentClient(
            folder, chromadb.Settings(anonymized_telemetry=False)
        )
        # It assumes a larger batch than Chroma takes, and so fails on a large site.
        base.MAX_CHUNK_SIZE = self.client.get_max_batch_size()
        collection = self.client.get_or_create_collection("docs", embedding_function=None)
        self.embedding = GivenEmbedding(embed_batch_size=64)
        self.pipeline = IngestionPipeline(
            transformations=[SentenceSplitter(chunk_size=256, chunk_overlap=20), self.embedding],
            docstore=SimpleDocumentStore(),
            docstore_strategy=DocstoreStrategy.UPSERTS_AND_DELETE,
            vector_store=ChromaVectorStore(chroma_collection=collection),
            disable_cache=True,
        )
        self.nodes: list[Any] = []

    def run(self, docs: Path) -> int:
        """Syncs a folder, and returns the number of chunks embedded."""
        files = sorted(file for file in docs.rglob("*.md*") if file.is_file())
        return self.store(
            {f.relative_to(docs).as_posix(): f.read_text(errors="replace") for f in files}
        )

    def store(self, pages: Mapping[str, str]) -> int:
        from llama_index.core import Document

        documents = [
            Document(id_=path, text=text, metadata={"file_path": path})
            for path, text in pages.items()
        ]
        new = self.pipeline.run(documents=documents)
        kept = pages.keys() - {node.ref_doc_id for node in new}
        for node in new:
            node.embedding = None  # Chroma has it, and BM25 would copy it.
        self.nodes = [*(node for node in self.nodes if node.ref_doc_id in kept), *new]
        return len(new)

    def load(self, k: int) -> Callable[[str], list[Any]]:
        """A search of what is stored, which fuses the best `k` chunks of each side into `k`."""
        from llama_index.core import VectorStoreIndex
        from llama_index.core.llms import MockLLM
        from llama_index.core.retrievers import QueryFusionRetriever
        from llama_index.retrievers.bm25 import BM25Retriever

        index = VectorStoreIndex.from_vector_store(self.pipeline.vector_store, self.embedding)
        sides = [
            index.as_retriever(similarity_top_k=k),
            BM25Retriever.from_defaults(nodes=self.nodes, similarity_top_k=k),
        ]
        return QueryFusionRetriever(
            sides,
            llm=MockLLM(),  # It must have one, and calls none for a single query.
            mode="reciprocal_rerank",
            similarity_top_k=k,
            num_queries=1,
            use_async=False,
        ).retrieve
