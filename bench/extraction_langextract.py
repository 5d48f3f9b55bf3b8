"""The same cells by langextract, on the same model. It needs `langextract[openai]`:

    python -m bench.extraction WORK/contracts --files 10 --texts texts
    python bench/extraction_langextract.py WORK/contracts texts --url http://127.0.0.1:8090/v1

It gets Surefoot's reading of each file, its own default settings, and the one example that it
requires. A cell is the first extraction of its class that langextract could place in the text.
"""

import argparse
import json
import runpy
from collections import Counter, defaultdict
from pathlib import Path

import langextract as lx
from langextract.providers.openai import OpenAILanguageModel

READ_A_SECOND, WRITTEN_A_SECOND = 70, 16
EXAMPLE = "This Agreement is made on May 3, 2011 and ends after four years. Ohio law governs it."
IN_EXAMPLE = {"effective_date": "May 3, 2011", "term": "four years", "jurisdiction": "Ohio"}


def counting(model: OpenAILanguageModel, tokens: Counter) -> None:
    completions = model._client.chat.completions
    create = completions.create

    def counted(**request):
        reply = create(**request, timeout=3600)
        tokens.update(
            calls=1, sent=reply.usage.prompt_tokens, written=reply.usage.completion_tokens
        )
        return reply

    completions.create = counted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", default="smollm3")
    options = parser.parse_args()
    labels, questions = defaultdict(dict), {}
    for task in map(json.loads, (options.suite / "tasks.jsonl").read_text("utf-8").splitlines()):
        labels[Path(task["file_name"]).name][task["field"]] = task["answers"]
        questions[task["field"]] = task["question"]
    asked = "\n".join(f"{name}: {question}" for name, question in questions.items())
    prompt = f"Extract the exact words that answer these, only where the text states it.\n{asked}"
    shown = [lx.data.Extraction(name, text) for name, text in IN_EXAMPLE.items()]
    model = OpenAILanguageModel(options.model, "none", options.url, temperature=0, max_workers=4)
    holds = runpy.run_path(str(options.suite.parent / "score.py"))["holds"]
    counts, tokens, paths = Counter(), Counter(), sorted(options.texts.glob("*.txt"))
    counting(model, tokens)
    for path in paths:
        found = lx.extract(
            path.read_text("utf-8"),
            prompt,
            [lx.data.ExampleData(EXAMPLE, shown)],
            model=model,
            use_schema_constraints=False,
            show_progress=False,
        )
        placed = [it for it in found.extractions or () if it.char_interval]
        for name, wanted in labels[path.stem].items():
            said = next((it.extraction_text for it in placed if it.extraction_class == name), "")
            mark = "blank" if not said else "right" if holds(said, wanted) else "wrong"
            counts.update([mark, "stated" if wanted else "absent"])
            print(f"{mark:6} {path.stem} {name}: {said!r}, labelled {wanted}", flush=True)
    seconds = tokens["sent"] / READ_A_SECOND + tokens["written"] / WRITTEN_A_SECOND
    print(
        f"{len(paths)} files: {dict(counts)}; {dict(tokens)}; {seconds / len(paths):.0f} s a file"
    )


if __name__ == "__main__":
    main()
