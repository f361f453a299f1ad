"""The peer of `grading_speed.py`: sentence-transformers computing one cosine an answer, in its own environment."""

import csv
import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

folder = Path(sys.argv[1])
with (folder / "paper.csv").open(encoding="utf-8", newline="") as file:
    references = {row["题号"]: row["参考答案"] for row in csv.DictReader(file)}
with (folder / "answers.csv").open(encoding="utf-8", newline="") as file:
    answers = list(csv.DictReader(file))

model = SentenceTransformer(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", local_files_only=len(sys.argv) == 2
)
standards = dict(zip(references, model.encode(list(references.values()), normalize_embeddings=True), strict=True))
vectors = model.encode([row["答案"] for row in answers], normalize_embeddings=True)
print(json.dumps([float(vector @ standards[row["题号"]]) for row, vector in zip(answers, vectors, strict=True)]))
