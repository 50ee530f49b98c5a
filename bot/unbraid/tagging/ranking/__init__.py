"""How `sp_rank` weighs a line's possible parents.

`history` finds the candidates, `line_features` and `pair_features` describe them, `network`
scores them, and `ranker` runs those steps. To add a feature, add one named entry to either list
of features, and train again.
"""
