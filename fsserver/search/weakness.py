"""Whether anything matches a query well. Scores cannot say, as each is relative to the best."""

import re
from collections.abc import Sequence

import numpy as np

from fsserver.search.conversation import Exchange
from fsserver.search.query import weighted_terms
from fsserver.search.spelling import Spelling
from fsserver.snapshot.index.keywords import Corpus
from fsserver.snapshot.index.terms import hashes, terms
from fsserver.snapshot.view import View

LAST = {}


def is_weak(view, spelling, earlier, inside, corpus, closeness):
    LAST.update(spelling=spelling, inside=inside, corpus=corpus, closeness=closeness)
    return closeness < 0.35 and bool(spelling.unknown)
