import random

import numpy as np
import pytest
import torch
import transformers
from ordq_text.encoder import BATCH_SIZE, Encoder, Examples, shuffled_batches
from reviews import WORDS, make_rows

CLASSES, TEXTS = zip(*make_rows(labels=(0, 1, 2))[:100], strict=True)


def vector_alone(model, text, max_length):
    """Without tokenizer, batch, padding or `hidden_states`."""
    words = [4 + WORDS.index(word) for word in text.split()][: max_length - 2]
    with torch.no_grad():
        state = model.embeddings(input_ids=torch.tensor([[0, *words, 2]]))
        total = 0
        for layer in model.encoder.layer:
            state = layer(state)
            total = total + state[0, 0]
    return total.numpy() / len(model.encoder.layer)


@pytest.mark.parametrize("max_length", [512, 8])
def test_each_row_gets_its_own_mean_cls_vector(tiny_model, max_length):
    model = transformers.RobertaModel.from_pretrained(tiny_model).eval()
    expected = np.array([vector_alone(model, text, max_length) for text in TEXTS])
    vectors = Encoder(str(tiny_model), 3, max_length, seed=1).embed(TEXTS)
    np.testing.assert_allclose(vectors, expected, atol=1e-4)
    assert np.abs(expected - expected[::-1]).max() > 0.1  # A wrong order must not pass.


def test_an_epoch_has_each_row_once_with_little_padding():
    rng = random.Random(0)
    lengths = [rng.randint(3, 512) for _ in range(2001)]
    batches = shuffled_batches(lengths, rng)
    assert sorted(row for batch in batches for row in batch) == list(range(2001))
    assert len(batches) == 2000 // BATCH_SIZE + 1
    padded = sum(len(batch) * max(lengths[row] for row in batch) for batch in batches)
    assert padded < 1.1 * sum(lengths)
    assert batches != shuffled_batches(lengths, rng)


@pytest.mark.parametrize(("shift", "best_epoch"), [(0, 3), (1, 1)])
def test_the_epoch_with_the_least_validation_loss_is_kept(tiny_model, shift, best_epoch):
    # Against shifted labels, each epoch makes the model worse.
    stopping = Examples(TEXTS, [(index + shift) % 3 for index in CLASSES])
    encoder = Encoder(str(tiny_model), 3, 512, seed=1)
    history = encoder.fine_tune(Examples(TEXTS, CLASSES), stopping, 3, random.Random(0))
    assert len(set(history.validation_losses)) == 3
    assert history.best_epoch == best_epoch
    assert encoder.loss(stopping) == pytest.approx(min(history.validation_losses), abs=1e-6)
