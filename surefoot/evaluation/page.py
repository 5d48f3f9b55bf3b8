"""The pages of `explain --html` and `eval --html`."""

from collections.abc import Iterator, Sequence

from surefoot.evaluation.markup import Html, document, tag
from surefoot.evaluation.report import Outcome, Report, describe
from surefoot.evaluation.scorers import Rule
from surefoot.results import Decision, Evidence, Exchange, Result, Step, Usage
from surefoot.results.table import Row


def task_page(row: Row, exchanges: list[Exchange]) -> str:
    return document(
        f"Surefoot: {row.task_id}",
        tag("p", f"Task {row.task_id} of {row.suite}", kind="quiet"),
        tag("h1", row.question),
        *_account(row.result, exchanges, "h2"),
    )


def evaluation_page(
    title: str,
    setting: str,
    report: Report,
    tasks: Sequence[tuple[Row, Outcome, list[Exchange]]],
    rule: Rule,
) -> str:
    figures = [tag("tr", tag("th", name), tag("td", text)) for name, text in describe(report)]
    return document(
        f"Surefoot: {title}",
        tag("h1", title),
        tag("p", setting, kind="quiet"),
        tag("table", *figures, kind="figures"),
        tag("h2", "Tasks"),
        *(_scored_task(*task, rule) for task in tasks),
    )


def _scored_task(row: Row, outcome: Outcome, exchanges: list[Exchange], rule: Rule) -> Html:
    mark = outcome.mark(rule)
    given = row.result.answer if row.result.answer is not None else "none"
    expected = " | ".join(outcome.labels) or "none, it is unanswerable"
    summary = tag(
        "summary",
        tag("span", mark, kind=f"badge {mark}"),
        row.question,
        tag("span", f"Answer: {given} · Expected: {expected}", kind="quiet line"),
    )
    name = tag("p", f"Task {row.task_id}", kind="quiet")
    return tag("details", summary, name, *_account(row.result, exchanges, "h3"), kind="task")


def _account(result: Result, exchanges: list[Exchange], heading: str) -> Iterator[Html]:
    yield _outcome(result)
    sections = {
        "Evidence": [_evidence(evidence) for evidence in result.evidence],
        "Rejections": [_rejection(step) for step in result.trace if step.turned_down],
        "Decisions": [_step(number, step) for number, step in enumerate(result.trace, 1)],
        "Prompts as sent": [_exchange(number, sent) for number, sent in enumerate(exchanges, 1)],
    }
    for title, parts in sections.items():
        if parts:
            yield tag("section", tag(heading, title), *parts)


def _outcome(result: Result) -> Html:
    badge = tag("span", result.status, kind=f"badge {result.status}")
    parts = [tag("p", badge, tag("strong", result.answer or ""), kind="answer")]
    if result.reason:
        parts.append(tag("p", result.reason))
    if result.best_guess and result.answer is None:
        parts.append(tag("p", f"Unverified guess: {result.best_guess}"))
    facts = [result.basis or result.cause or "", f"cost {result.cost}", _usage(result.usage)]
    parts.append(tag("p", " · ".join(filter(None, facts)), kind="quiet"))
    return tag("div", *parts, kind="outcome")


def _evidence(evidence: Evidence) -> Html:
    lines = [
        tag("div", evidence.before, kind="quiet"),
        tag("div", *_marked(evidence)),
        tag("div", evidence.after, kind="quiet"),
    ]
    return tag("figure", tag("blockquote", *lines), tag("figcaption", evidence.locator))


def _marked(evidence: Evidence) -> Iterator[str]:
    shown = 0
    for start, end in sorted(evidence.marks):
        start = max(start, shown)
        if start < end:
            yield evidence.text[shown:start]
            yield tag("mark", evidence.text[start:end])
            shown = end
    yield evidence.text[shown:]


def _rejection(step: Step) -> Html:
    return tag("div", tag("p", step.summary), _details(step), kind="rejection")


def _step(number: int, step: Step) -> Html:
    name = step.node if step.operation == step.node else f"{step.node} · {step.operation}"
    cost = f"cost {step.cost} · " if step.cost else ""
    parts = [
        tag(
            "p",
            tag("b", f"{number}. {name} "),
            tag("span", cost + _usage(step.usage), kind="quiet"),
        ),
        tag("p", step.summary),
        _details(step),
    ]
    if step.decision:
        parts.append(_decision(step.decision))
    return tag("div", *parts, kind="step")


def _details(step: Step) -> Html:
    return tag("ul", *(tag("li", detail) for detail in step.details if detail))


def _decision(decision: Decision) -> Html:
    chosen = decision.chosen
    rows = [tag("tr", *(tag("th", n) for n in ("Operation", "Score", "Gain", "Cost", "Unlocks")))]
    for score in filter(None, [chosen, *decision.runners_up]):
        numbers = (score.total, score.gain, score.cost, score.lookahead)
        cells = [tag("td", score.operation), *(tag("td", f"{n:.3f}") for n in numbers)]
        rows.append(tag("tr", *cells, kind="chosen" if score is chosen else ""))
    choice = f"Chose {chosen.operation}" if chosen else "Nothing was worth its cost"
    summary = tag("summary", f"{choice}, with a budget of {decision.budget_left} left")
    return tag("details", summary, tag("table", *rows, kind="scores"), kind="decision")


def _exchange(number: int, exchange: Exchange) -> Html:
    usage = tag("span", f"{exchange.model} · {_usage(exchange.usage)}", kind="quiet")
    parts = [tag("summary", tag("b", f"{number}. {exchange.role} "), usage)]
    for speaker, text in [*exchange.messages, ("reply", exchange.reply)]:
        # A browser drops a line break that directly follows <pre>.
        parts += [tag("p", speaker, kind="speaker"), tag("pre", tag("code", text))]
    return tag("details", *parts, kind="exchange")


def _usage(usage: Usage) -> str:
    tokens = f"{usage.prompt_tokens:,} tokens read, {usage.completion_tokens:,} written · "
    return f"{tokens if usage.calls else ''}{usage.seconds or usage.model_seconds:.1f} s"
