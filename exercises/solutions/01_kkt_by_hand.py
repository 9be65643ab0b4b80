"""1. Check a fit by hand."""

C = [-0.3, 0.1]  # a - Gb = [-1.1 + 0.8, -0.3 + 0.4]

first_holds = True  # b[0] is negative and C[0] = -lam.
second_holds = True  # b[1] is zero and |0.1| <= lam.

opposite_holds = False  # A negative coefficient needs -0.3.
inside_holds = False  # A positive one needs exactly 0.3.
boundary_holds = True  # The range at zero includes its ends.

shows_no_effect = False  # It is a fact about this objective, this lam and this sample.
