"""Measure each similarity method against people's ratings, and each clustering method against known topics.

    python benchmarks/similarity_methods.py FOLDER

FOLDER holds words/*.tsv (word1, word2, rating) and headlines.csv (text, topic).
"""

import argparse
import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import harmonic_mean

from scipy.stats import spearmanr

from termsim_engine.clustering.lines import cluster_lines
from termsim_engine.clustering.relative_range import cluster_by_dependency
from termsim_engine.lexicons.resources import Resources
from termsim_engine.similarity.explain import similarities
from termsim_engine.similarity.explanation import SimilarityMethod
from termsim_engine.similarity.language import Language


def table(path: Path, delimiter: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def correlation(rows: list[dict[str, str]], method: SimilarityMethod, language: Language) -> float:
    values = similarities([(row["word1"], row["word2"]) for row in rows], method, language)
    return spearmanr(values, [float(row["rating"]) for row in rows])[0]


def b_cubed(groups: Sequence[int], topics: Sequence[str]) -> str:
    both, group_sizes, topic_sizes = Counter(zip(groups, topics, strict=True)), Counter(groups), Counter(topics)
    precision = sum(count**2 / group_sizes[group] for (group, _), count in both.items()) / len(groups)
    recall = sum(count**2 / topic_sizes[topic] for (_, topic), count in both.items()) / len(groups)
    f1 = harmonic_mean([precision, recall])
    return f"{len(group_sizes)} groups, precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    language = Language(Resources.from_environment())

    def without(name: str) -> Language:
        return Language(language.resources, without=frozenset({name}))

    sets = {path.stem: table(path, "\t") for path in sorted(folder.glob("words/*.tsv"))}
    runs = {method.value: (method, language) for method in SimilarityMethod if "dependency" not in method}
    runs["default without HowNet"] = (SimilarityMethod.DEFAULT, without("hownet"))
    for label, run in runs.items():
        print(f"{label:24}", *(f"{name} {correlation(rows, *run):.2f} " for name, rows in sets.items()))

    rows = table(folder / "headlines.csv", ",")
    texts, topics = [row["text"] for row in rows], [row["topic"] for row in rows]
    count = len(set(topics))
    for label, groups in {
        "default, number given": cluster_lines(texts, language, count),
        "default, number found": cluster_lines(texts, language),
        "encoder alone": cluster_lines(texts, without("parser"), count),
        "dependency": cluster_by_dependency(texts, language),
    }.items():
        print(f"{label:24}", b_cubed(groups, topics))


if __name__ == "__main__":
    main()
