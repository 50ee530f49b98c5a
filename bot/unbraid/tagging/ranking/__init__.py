"""The parts of `sp_rank`, each written once for tagging and for training."""
