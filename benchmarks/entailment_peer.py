"""A peer of `grading_speed.py`: transformers running the inference model on pairs of texts, in its own environment."""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 16

name, pairs = sys.argv[1], json.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
# Pairs of like length go together, so that little is padded.
pairs.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
with torch.inference_mode():
    for start in range(0, len(pairs), BATCH):
        premises, hypotheses = map(list, zip(*pairs[start : start + BATCH], strict=True))
        batch = tokenizer(premises, hypotheses, padding=True, truncation=True, max_length=512, return_tensors="pt")
        print(json.dumps(model(**batch).logits.tolist()))
