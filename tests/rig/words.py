"""Compares the words of a reading with those that an independent extractor finds."""

import os
import re
import unicodedata
from collections import Counter
from pathlib import Path


def real_documents(suffix):
    """The files in the folder that REAL_DOCUMENTS names."""
    folder = os.environ.get("REAL_DOCUMENTS")
    return sorted(Path(folder).glob(f"*{suffix}")) if folder else []


def words(text):
    apart = re.sub("[⁰¹²³⁴-⁹]+", r" \g<0> ", text).replace("\u00ad", "")
    return Counter(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", apart).casefold()))
