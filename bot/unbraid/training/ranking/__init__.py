"""The parts of `sp_rank`'s trainer."""
