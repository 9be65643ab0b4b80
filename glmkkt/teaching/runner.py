"""The script that runs one student's file, in a process of its own.

It reads a job from its working folder, and writes a line of JSON there for loading the file and
for each request. It judges nothing, and imports only the standard library so that it starts fast.
"""

from __future__ import annotations

import contextlib
import copy
import faulthandler
import io
import json
import os
import pickle
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

JOB, RECORDS, FAULT = "job.pickle", "records.jsonl", "fault.txt"
MOST_PRINTED = 1_000_000
MOST_RETURNED = 100_000
MOST_MEMORY = 2**31


class Flood(BaseException):
    """Too much printing. It is no `Exception`, so that the student's own handlers let it by."""


class Screen(io.BytesIO):
    """Where the student's printing goes."""

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MOST_PRINTED:
            raise Flood
        return super().write(data)


def legible(text: str) -> str:
    """The start of a student's text, in characters that every terminal shows as they are."""
    start = "".join(c if c == "\n" or " " <= c <= "~" else ascii(c)[1:-1] for c in text[:400])
    return start + " ..." * (len(text) > 400)


def plain(value: Any) -> Any:
    """Stand in for a value that JSON has no form for."""
    if value is ...:
        raise NotImplementedError
    if getattr(value, "size", 0) > MOST_RETURNED:
        return f"an array of {value.size:,} entries"
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return sorted(value)
    with contextlib.suppress(TypeError, ValueError):
        return float(value)
    return f"a {type(value).__name__}"


def describe(error: BaseException, path: str) -> str:
    """An exception, with the last line of the student's file that it passed through."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    line, source = (frames[-1].lineno, frames[-1].line) if frames else (None, None)
    what = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, Flood):
        what = f"It printed more than {MOST_PRINTED:,} characters. Print less."
    elif isinstance(error, SystemExit):
        what = "It called exit. Let the file run to its end, and let functions return."
    elif isinstance(error, EOFError):
        what = "It asked for input, but nobody is there to type. Use the arguments."
    elif not frames and ("null bytes" in what or "codec" in what):
        what = "The file is not UTF-8 text. Save it again as plain text, encoded as UTF-8."
    elif isinstance(error, SyntaxError) and not frames:
        line, source, what = error.lineno, error.text, f"{type(error).__name__}: {error.msg}"
    return legible(f"Line {line}: {(source or '').strip()[:100]}\n" * bool(line) + what)


def load(module: types.ModuleType, path: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return {}


def ask(module: types.ModuleType, name: str, case: Mapping[str, Any]) -> dict[str, Any]:
    """Read the variables in `name`, or call the function of that name on `case`."""
    names = name.split(", ")
    if missing := [each for each in names if not hasattr(module, each)]:
        return {"error": f"The file does not define {missing[0]}. Keep the starter's names."}
    found = [getattr(module, each) for each in names]
    blanks = [each for each, value in zip(names, found, strict=True) if value is ...]
    if 0 < len(blanks) < len(names):
        return {"error": f"{blanks[0]} is not answered yet."}
    if not case:
        return {"value": found if len(found) > 1 else found[0]}
    given = {key: copy.deepcopy(value) for key, value in case.items()}
    value = found[0](*given.values())
    arrays = [key for key in case if hasattr(case[key], "tolist")]
    changed = next((key for key in arrays if given[key].tolist() != case[key].tolist()), None)
    return {"value": value, "changed": changed, "calls": getattr(given.get("solve"), "calls", [])}


def records(path: str, requests: list[tuple[str, Any]]) -> Iterator[str]:
    """A line of JSON for loading the file, then one for each request, up to an error."""
    module = sys.modules["submission"] = types.ModuleType("submission")
    module.__file__ = path
    steps: list[Callable[[], dict[str, Any]]] = [partial(load, module, path)]
    steps += [partial(ask, module, *request) for request in requests]
    for step in steps:
        screen = Screen()
        text = io.TextIOWrapper(screen, "utf-8", "replace", newline="\n", write_through=True)
        try:
            with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
                result = json.dumps(step(), default=plain)
            record = json.loads(result) if len(result) < MOST_RETURNED else {"value": "too much"}
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            blank = isinstance(error, NotImplementedError)
            record = {"blank": blank, "error": describe(error, path)}
        printed = "" if screen.closed else screen.getvalue().decode(errors="replace")
        yield json.dumps(record | {"printed": legible(printed.rstrip())})
        if "error" in record and not record.get("blank"):
            return


def main() -> None:
    # Both go last, so that a student's own random.py cannot displace the real one.
    sys.path.append(os.path.abspath(os.path.join(__file__, "..", "..", "..")))
    with open(JOB, "rb") as job:
        path, requests, timeout = pickle.load(job)
    sys.path.append(os.path.dirname(path))
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit may be lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    with open(FAULT, "w") as fault, open(RECORDS, "w") as out:
        os.mkdir("work")
        os.chdir("work")  # Files that the student's code writes stay apart from the records.
        faulthandler.enable(fault)
        faulthandler.dump_traceback_later(timeout, file=fault, exit=True)
        for record in records(path, requests):
            print(record, file=out, flush=True)
        os._exit(0)  # Do not wait for threads that the student's code left running.


if __name__ == "__main__":
    main()
