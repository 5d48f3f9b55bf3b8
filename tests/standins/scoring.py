"""The course's scoring service on loopback. Its questions are made up by each test."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import unquote

from tests.standins.server import LoopbackServer, Response, as_json

ASLEEP = Response(b"<!DOCTYPE html><title>Preparing Space</title>", 200, "text/html")
STALL = "stall"
HANG_UP = "hang up"


@dataclass
class Problem:
    task_id: str
    question: str
    answer: str
    file_name: str = ""
    data: bytes = b""
    served: bool = False
    """Whether `/files` has the attachment. The real service has none."""
    level: int = 1


class FakeScoring(LoopbackServer):
    """`documented` picks the shapes of the circulated API guide over the observed ones."""

    def __init__(self, problems, *, documented=False):
        super().__init__(self._route)
        self.problems = list(problems)
        self.documented = documented
        self.faults = defaultdict(list)
        """By endpoint, what the next requests get: a status, a Response, STALL or HANG_UP."""
        self.calls = []
        self.best = {}

    def hits(self, endpoint):
        return [call for call in self.calls if call.path.split("/")[1] == endpoint]

    def _route(self, call):
        self.calls.append(call)
        endpoint, _, rest = call.path[1:].partition("/")
        if self.faults[endpoint]:
            return self._fault(self.faults[endpoint].pop(0))
        match call.method, endpoint:
            case "GET", "questions":
                return as_json([self._listed(problem) for problem in self.problems])
            case "GET", "random-question":
                return as_json(self._listed(self.problems[-1]))
            case "GET", "files":
                return self._file(unquote(rest))
            case "POST", "submit":
                return self._score(call.json())
        return as_json({"detail": "Not Found"}, 404)

    def _fault(self, fault):
        if fault == STALL:
            self.closing.wait()
            return Response(status=504)
        if fault == HANG_UP:
            return Response(_broken_off())
        if isinstance(fault, int):
            return as_json({"detail": f"fault {fault}"}, fault)
        return fault

    def _listed(self, problem):
        common = {"task_id": problem.task_id, "question": problem.question}
        if not self.documented:
            return common | {"Level": str(problem.level), "file_name": problem.file_name}
        name = problem.file_name or None
        return common | {"level": problem.level, "file_name": name, "file_path": name}

    def _file(self, task_id):
        for problem in self.problems:
            if problem.task_id == task_id and problem.served:
                return Response(problem.data, content_type="application/octet-stream")
        return as_json({"detail": f"No file path associated with task_id {task_id}."}, 404)

    def _score(self, body):
        wrong = [name for name in ("username", "agent_code", "answers") if name not in body]
        if not wrong and len(body["agent_code"]) < 10:
            wrong.append("agent_code")
        if wrong:
            detail = [{"loc": ["body", name], "msg": "Invalid", "type": "value"} for name in wrong]
            return as_json({"detail": detail}, 422)
        labels = {problem.task_id: problem.answer for problem in self.problems}
        given = {
            answer["task_id"]: answer["submitted_answer"]
            for answer in reversed(body["answers"])
            if answer["task_id"] in labels
        }
        right = sum(given[i].strip().lower() == labels[i].strip().lower() for i in given)
        score = round(100 * right / len(labels), 2)
        improved = score > self.best.get(body["username"], -1)
        if improved:
            self.best[body["username"]] = score
        return as_json(
            {
                "username": body["username"],
                "score": score,
                "correct_count": right,
                "total_attempted": len(given),
                "message": "High score updated." if improved else "Score did not improve.",
                "timestamp": datetime.now(UTC).isoformat(),
            }
        )


def _broken_off():
    yield b"PK"
    raise ConnectionAbortedError
