"""Every exercise, in order. The students' files of the same names state the questions."""

from glmkkt.teaching.ladder import conditions, convergence, paths, practice, solvers, warm_starts

TOPICS = (conditions, solvers, paths, warm_starts, convergence, practice)
LADDER = tuple(exercise for topic in TOPICS for exercise in topic.EXERCISES)
