import json

from surefoot.models.pre_tokenizer import as_ollama_knows_it


def test_a_tokenizer_of_another_kind_is_left_alone(tmp_path):
    file = tmp_path / "tokenizer.json"
    file.write_text(json.dumps({"pre_tokenizer": {"type": "Metaspace"}}))
    assert as_ollama_knows_it(file, tmp_path / "unused") == file
