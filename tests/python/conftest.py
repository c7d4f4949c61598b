import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "tests" / "end_to_end")]


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a random RoBERTa of three layers, with a token for each word."""
    import tokenizers
    import torch
    import transformers
    from reviews import WORDS

    folder = tmp_path_factory.mktemp("model")
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *WORDS]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>", model_max_length=512
    ).save_pretrained(folder)

    torch.manual_seed(0)
    config = transformers.RobertaConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=514,
        initializer_range=0.2,  # With the usual 0.02, [CLS] would hardly depend on the text.
    )
    transformers.RobertaForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def refusal(capsys, tmp_path):
    """Runs a tool that must exit with 2 and change no file, and returns its message."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(main, *arguments):
        before = files()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as usage_error:
            status = usage_error.code
        message = capsys.readouterr().err
        assert status == 2
        assert message.count("error: ") == 1
        assert files() == before
        return message

    return run
