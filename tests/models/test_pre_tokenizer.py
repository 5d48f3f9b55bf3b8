import json

import ollama

from surefoot.models.hub_import import ollama_tag
from surefoot.models.pre_tokenizer import as_ollama_knows_it
from surefoot.settings import ALIASES
from tests.standins.real import needs_real_model, real_ollama


def test_a_tokenizer_of_another_kind_is_left_alone(tmp_path):
    file = tmp_path / "tokenizer.json"
    file.write_text(json.dumps({"pre_tokenizer": {"type": "Metaspace"}}))
    assert as_ollama_knows_it(file, tmp_path / "unused") == file


@needs_real_model
def test_ollama_counts_as_many_tokens_as_the_models_own_tokenizer():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    text = """Al's dog won't bark. {"answer": "1984", "lines": [1]} WHERE party = 'D'"""
    with real_ollama() as url:
        reply = ollama.Client(url).generate(
            ollama_tag(ALIASES["tiny"]), text, raw=True, options={"num_predict": 1}
        )
    name = ALIASES["tiny"].removeprefix("hf:")
    file = hf_hub_download(name, "tokenizer.json", local_files_only=True)
    assert reply.prompt_eval_count == len(Tokenizer.from_file(file).encode(text).ids)
