"""How many cores this process may use."""


def usable_cores() -> int:
    """Fewer than the machine has, under a container's or a service's limit."""
    from joblib import cpu_count  # It takes a tenth of a second, which small jobs are spared.

    return int(cpu_count())
