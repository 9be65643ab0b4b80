"""13. Read a path."""

enters_first = "age"
leaves_and_returns = "age"  # It stands in for the other two until they have entered.

must_be_a_bug = False  # Only orthogonal columns guarantee a monotone path.

first_is_significant = False  # Something enters first even for pure noise.

same_order_in_grams = False  # Its C would be 1000 times as large, so it would be first.

warm_starts_suffice = False  # A warm start says where a run begins, not where it ends.
