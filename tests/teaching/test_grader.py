"""Grading real files in real processes: accidents, hints, file names and whole classes."""

import json

import pytest

from glmkkt.teaching import Gradebook, Grades, grade
from glmkkt.teaching.ladder import LADDER
from tests.teaching.students import STARTERS, edited, file_name, hand_in, solution

ACCIDENTS = [
    ("C = [1, 2", "Line 1: C = [1, 2\nSyntaxError"),
    ("C = \u22120.3", "U+2212"),
    ("import sys\nsys.exit(0)", "Line 2: sys.exit(0)\nIt called exit"),
    ("import os\nos._exit(0)", "crashed or was shut down"),
    ("import faulthandler\nfaulthandler._sigsegv()", "crashed or was shut down at line 2"),
    ("C = input('C? ')", "asked for input"),
    ("while True: print('x' * 100)", "printed more than"),
    ("def f(): f()\nf()", "RecursionError"),
    ("import no_such_module", "ModuleNotFoundError"),
    ("raise ValueError('\\x1b[2J' * 10**5)", "ValueError: \\x1b[2J"),
    ("", "does not define C"),
    (solution(1).encode("utf-16"), "UTF-8"),
]


@pytest.mark.parametrize(("source", "words"), ACCIDENTS, ids=range(len(ACCIDENTS)))
def test_an_accident_fails_its_own_exercise_alone(tmp_path, capfd, source, words):
    hand_in(tmp_path, 1, source)
    hand_in(tmp_path, 2)
    first, second = grades = grade(tmp_path, "1-2")
    assert (first.status, second.status) == ("failed", "passed")
    assert words in first.message
    assert str(grades).isascii() and len(str(grades)) < 3000
    assert capfd.readouterr() == ("", "")


def test_an_endless_loop_is_stopped_and_its_case_and_line_are_shown(tmp_path):
    loop = "def objective_change(before, after):\n    while after < 1: pass\n    return 0.25"
    hand_in(tmp_path, 18, loop)
    hand_in(tmp_path, 19)
    stuck, after = grade(tmp_path, "18,19", timeout=2)
    assert stuck.message == (
        "objective_change(before = 0.5, after = 0.25)\n"
        "It was still running at line 2 after 2 s. Does every loop end?"
    )
    assert after


@pytest.mark.parametrize(
    "source",
    [
        solution(1).replace("\n", "\r\n").encode("utf-8-sig"),
        edited(1, "# \u03bb = 0.3, caf\xe9", "print('\u03bb')"),
        edited(1, "if __name__ == '__main__': input()"),
        edited(1, "breakpoint()"),
        edited(1, "import threading, time; threading.Thread(target=time.sleep, args=[99]).start()"),
        edited(1, "open('records.jsonl', 'w').write('notes')"),
        edited(1, "from my_tools import C"),
    ],
    ids=range(7),
)
def test_harmless_habits_pass_and_leave_nothing_behind(tmp_path, source):
    folder = tmp_path / "Zo\xeb's work"
    hand_in(folder, 1, source)
    hand_in(folder, 1, "C = [-0.3, 0.1]", "my_tools.py")
    hand_in(folder, 1, "raise RuntimeError", "json.py")
    assert grade(folder, 1)
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize(
    "name",
    [
        "01_kkt_by_hand (1).py",
        "01_KKT_by_hand.PY",
        "ada_01_kkt_by_hand.py",
        "01_kkt_by_hand.py.txt",
    ],
)
def test_a_renamed_file_is_found(tmp_path, name):
    path = hand_in(tmp_path, 1, name=name)
    hand_in(tmp_path, 1, b"\0", "._01_kkt_by_hand.py")
    assert grade(tmp_path, "kkt_by_hand")
    assert grade(path).to_dict()["total"] == 1


def test_a_choice_between_files_is_never_silent(tmp_path):
    hand_in(tmp_path, 1, name="ada_01_kkt_by_hand.py")
    hand_in(tmp_path, 1, name="bo_01_kkt_by_hand.py")
    assert "Several files" in grade(tmp_path, 1).next.message
    hand_in(tmp_path, 1)
    assert "Graded 01_kkt_by_hand.py, and not ada_01" in str(grade(tmp_path, 1))


@pytest.mark.parametrize("number", [1, 6, 14])
def test_an_untouched_starter_does_not_hide_the_answer_beside_it(tmp_path, number):
    hand_in(tmp_path, number, (STARTERS / file_name(number)).read_text())
    copy = hand_in(tmp_path, number, name=file_name(number).replace(".py", " (1).py"))
    grades = grade(tmp_path, number)
    assert grades
    assert f"Graded {copy.name}, and not {file_name(number)}." in str(grades)


def test_work_that_cannot_be_graded_is_named_beside_what_is_missing(tmp_path):
    for name in ("homework.zip", "notes.txt"):
        hand_in(tmp_path / "ada", 1, name=name)
    hand_in(tmp_path / "bo" / "week 1", 1)
    hand_in(tmp_path / "bo" / "week 1", 2, name="ex2.py")
    book = grade(tmp_path, "1-2")
    assert "ada: Not graded: homework.zip." in str(book)
    assert "bo: Not graded: ex2.py." in str(book)
    assert book.to_dict()["students"]["bo"]["strays"] == ["ex2.py"]
    assert "ex2.py" not in str(grade(tmp_path / "bo", 1))


def test_a_missing_file_fails_even_beside_the_solutions(tmp_path):
    hand_in(tmp_path, 1)
    hand_in(tmp_path / "solutions", 2)
    hand_in(tmp_path / "backup", 2)
    grades = grade(tmp_path)
    assert [mark.status for mark in grades] == ["passed"] + ["missing"] * (len(LADDER) - 1)
    assert not grades


def test_hints_come_one_at_a_time_for_the_lowest_rung_that_fails(tmp_path):
    hand_in(tmp_path, 1)
    hand_in(tmp_path, 2, (STARTERS / file_name(2)).read_text())
    for asked, shown in [(0, 0), (1, 1), (2, 2), (9, 3)]:
        grades = grade(tmp_path, hint=asked)
        assert grades.hints == list(LADDER[1].hints[:shown])
        assert str(grades).count("Hint ") == shown
        assert (f"--hint {shown + 1}" in str(grades)) == (shown < 3)


def test_scores_go_into_json_and_a_notebook(tmp_path):
    hand_in(tmp_path, 1, edited(1, "second_holds = False"))
    hand_in(tmp_path, 2)
    hand_in(tmp_path, 10, edited(10, "probability = '<script>'"))
    grades = grade(tmp_path, "1,2,10")
    scores = json.loads(json.dumps(grades.to_dict()))
    assert (scores["passed"], scores["score"], scores["total"]) == (False, 1, 3)
    assert scores["exercises"][0]["mistake"] == "using equality for a zero coefficient"
    assert str(grades).startswith("NOT YET: 1 of 3 exercises passed.")
    assert "&lt;script&gt;" in grades._repr_html_()


def test_a_class_is_graded_student_by_student(tmp_path):
    hand_in(tmp_path / "ada", 1)
    hand_in(tmp_path / "ada", 2)
    hand_in(tmp_path / "bo" / "unzipped" / "exercises", 1, edited(1, "second_holds = False"))
    hand_in(tmp_path / "bo" / "unzipped" / "exercises", 2)
    hand_in(tmp_path / "bo" / "__MACOSX", 1, b"\0")
    hand_in(tmp_path / "cy" / "solutions", 1)
    hand_in(tmp_path, 1)
    (tmp_path / "di.zip").touch()
    book = grade(tmp_path, "1-2")
    assert isinstance(book, Gradebook) and not book
    scores = {name: each["score"] for name, each in book.to_dict()["students"].items()}
    assert scores == {"ada": 2, "bo": 1, "cy": 0}
    assert book.ignored == [file_name(1), "di.zip"]
    assert str(book).startswith("NOT YET: 1 of 3 students passed every exercise.")
    assert "di.zip" in str(book) and "using equality for a zero coefficient" in str(book)
    assert isinstance(grade(tmp_path / "bo" / "unzipped", 2), Grades)


def test_a_fault_that_was_handed_out_is_not_counted_as_the_class_s_mistake(tmp_path):
    hand_in(tmp_path / "ada", 20, (STARTERS / file_name(20)).read_text())
    book = grade(tmp_path, 20)
    assert book.students["ada"].next.mistake.name not in str(book)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"directory": "nowhere"}, ValueError, "'nowhere', but there is no such folder"),
        ({"directory": "."}, ValueError, "holds no exercise file"),
        ({"directory": __file__}, ValueError, "holds no exercise file"),
        ({"directory": None}, TypeError, "directory is None"),
        ({"exercise": 99}, ValueError, "exercise is 99"),
        ({"exercise": -1}, ValueError, "exercise is -1"),
        ({"hint": -1}, ValueError, "hint is -1"),
        ({"timeout": 0}, ValueError, "timeout is 0"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, arguments, error, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=words):
        grade(**{"directory": STARTERS} | arguments)
