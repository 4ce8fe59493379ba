"""Regenerate `resources/taxonomy/embeddings.npz`. Run this after changing the model or a phrase of the taxonomy."""

import numpy as np

from organizer.features.siglip.model import MODEL_ID, embed_vocabulary, prepare_model
from organizer.features.zero_shot_tags import CONCEPT_EMBEDDINGS_PATH, list_concept_prompts
from organizer.jobs import Job


def write_concept_embeddings() -> None:
    """Store one int8 row per prompt. Rows are scaled separately, since the reader normalizes them."""
    prepare_model(Job())
    prompts = list(list_concept_prompts().values())
    vectors = embed_vocabulary(prompts, Job())
    quantized = np.rint(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    np.savez_compressed(CONCEPT_EMBEDDINGS_PATH, model_id=MODEL_ID, prompts=prompts, vectors=quantized)


if __name__ == "__main__":
    write_concept_embeddings()
