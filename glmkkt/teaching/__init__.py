"""Grade the exercises, and write pen-and-paper quizzes that differ for each student."""

from glmkkt.teaching.grader import grade
from glmkkt.teaching.results import Gradebook, Grades, Mark
from glmkkt.teaching.sheet import Quiz, quiz

__all__ = ["Gradebook", "Grades", "Mark", "Quiz", "grade", "quiz"]
